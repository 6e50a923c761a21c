#pragma once

#include <charconv>
#include <memory>
#include <optional>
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

/// The number that all of `text` spells in decimal, if it is one and fits.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const char* const last = std::to_address(text.end());
  const auto [end, status] = std::from_chars(std::to_address(text.begin()), last, value);
  return end == last && status == std::errc() ? std::optional(value) : std::nullopt;
}

}  // namespace stoker
