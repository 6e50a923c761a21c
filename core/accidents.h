#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace stoker {

/// How many of a file's first bytes `explain_accident` looks at.
constexpr size_t kAccidentHeadBytes = 1024;

/// The cause and remedy if a file that begins with `head` is one of the usual accidents: empty, a
/// Git LFS pointer, a server's error page, or space set aside for a download that never came.
/// `expected` is what it should have been, with its article: "a tar archive".
std::optional<std::string> explain_accident(std::span<const uint8_t> head,
                                            std::string_view expected);

/// The same, or else that it is not what was `expected`, with its first bytes.
std::string explain_wrong_content(std::span<const uint8_t> head, std::string_view expected);

/// Whether `head` starts with a tag, and has the lower-case `tag` in any letter case.
bool is_markup(std::span<const uint8_t> head, std::string_view tag);

}  // namespace stoker
