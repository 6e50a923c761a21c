#pragma once

#include <cstdint>
#include <string_view>

namespace stoker {

/// The bytes that a setting such as "4096" or "512M" stands for. Throws `ArgumentError`.
int64_t parse_size(std::string_view text);

}  // namespace stoker
