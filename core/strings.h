#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stoker {

/// With ASCII letters in lower case, whatever the locale.
std::string lower_case(std::string_view text);

/// Without ASCII white space at either end.
std::string_view trim_text(std::string_view text);

/// The pieces between separators, empty ones too.
std::vector<std::string_view> split_text(std::string_view text, char separator);

/// The start of `text` in double quotes, for a message.
std::string excerpt(std::string_view text);

}  // namespace stoker
