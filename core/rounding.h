#pragma once

#include <concepts>
#include <type_traits>

namespace stoker {

/// How many parts of `step` it takes to cover `value`, which must not be negative.
template <std::integral T>
constexpr T divide_up(T value, std::type_identity_t<T> step) {
  return (value + step - 1) / step;
}

/// The least multiple of `step` that is at least `value`, which must not be negative.
template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> step) {
  return divide_up(value, step) * step;
}

}  // namespace stoker
