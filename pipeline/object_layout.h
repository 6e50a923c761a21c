#pragma once

#include <string_view>

namespace stoker {

/// Marks a sample whose bytes are a pickled Python object, which only Python code may read.
inline constexpr std::string_view kObjectLayout = "@";

}  // namespace stoker
