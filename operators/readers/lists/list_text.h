#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stoker::operators {

/// `bytes` in UTF-8, by iconv. Nothing if they are not valid in `encoding`. Throws `ArgumentError`
/// if there is no such encoding.
std::optional<std::string> to_utf8(std::string_view bytes, const std::string& encoding);

bool is_ascii(std::string_view text);

/// Unicode can spell "é" as one character or two. macOS gives names in the second way.
enum class UnicodeForm { AsWritten, Composed, Decomposed, Folded };

/// `Folded` is the same for texts that differ only in case, width or composition. Text that is not
/// UTF-8 stays as it is.
std::string in_form(const std::string& text, UnicodeForm form);

/// The text of a list, without any byte-order mark. Unless an `encoding` is given, UTF-16 and
/// UTF-32 are told by their marks and other bytes stay as they are, since file names may be in any
/// encoding. Throws `ArgumentError` if it is not text.
std::string decode_list(std::string bytes, const std::optional<std::string>& encoding);

}  // namespace stoker::operators
