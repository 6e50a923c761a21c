#pragma once

#include <charconv>
#include <concepts>
#include <span>
#include <string>
#include <string_view>

namespace stoker {

/// Appends a string, a number, anything with a `to_string`, or a list of those.
template <class T>
void append_text(std::string& text, const T& value) {
  if constexpr (std::convertible_to<const T&, std::string_view> || std::same_as<T, char>) {
    text += value;
  } else if constexpr (std::same_as<T, bool>) {
    text += value ? "True" : "False";
  } else if constexpr (std::is_arithmetic_v<T>) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr);
  } else if constexpr (requires { to_string(value); }) {
    text += to_string(value);
  } else {
    const char* separator = "";
    text += '[';
    for (const auto& item : value) {
      text += separator;
      append_text(text, item);
      separator = ", ";
    }
    text += ']';
  }
}

/// Joins the text of `parts`, as `append_text` writes each.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

/// The candidate closest in spelling to `name`, or an empty string if none is close.
std::string nearest_name(std::string_view name, std::span<const std::string> candidates);

}  // namespace stoker
