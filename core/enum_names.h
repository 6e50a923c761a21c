#pragma once

#include <span>
#include <string_view>
#include <type_traits>

namespace stoker {

/// One value of an enumeration, with the name that users and serialized pipelines call it by.
struct EnumName {
  template <class Enum>
  constexpr EnumName(Enum item, std::string_view text)
      : value(static_cast<int>(item)), name(text) {}

  int value;
  std::string_view name;
};

/// An enumeration that can be an operator's argument, because its namespace has a function
/// `std::span<const EnumName> enum_names(Enum)`.
template <class Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum item) { enum_names(item); };

template <NamedEnum Enum>
std::string_view to_string(Enum item) {
  for (const EnumName& entry : enum_names(item)) {
    if (entry.value == static_cast<int>(item)) {
      return entry.name;
    }
  }
  return "unknown";
}

}  // namespace stoker
