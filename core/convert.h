#pragma once

#include <stoker/core/dtype.h>

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace stoker {

/// `value` as a float that is odd unless it is exact. Rounding that again to a narrower type gives
/// what one direct rounding would.
inline float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(nearest);
  if (nearest == value || std::isnan(value) || (bits & 1U) != 0) {
    return nearest;
  }
  return std::bit_cast<float>(std::abs(nearest) > std::abs(value) ? --bits : ++bits);
}

/// Converts one element. To an integer: rounds half away from zero, then saturates, and NaN gives
/// 0. To bool: whether it is nonzero. To a floating type: rounds to nearest even.
template <Element Out, Element In>
Out convert(In value) {
  using Limits = std::numeric_limits<Out>;
  if constexpr (std::same_as<Out, In>) {
    return value;
  } else if constexpr (HalfFloat<In>) {
    return convert<Out>(static_cast<float>(value));
  } else if constexpr (HalfFloat<Out> && std::same_as<In, float>) {
    return Out(value);
  } else if constexpr (HalfFloat<Out>) {
    return Out(round_to_odd(static_cast<double>(value)));
  } else if constexpr (std::same_as<Out, bool>) {
    return value != 0;
  } else if constexpr (std::floating_point<Out> || std::same_as<In, bool>) {
    return static_cast<Out>(value);
  } else if constexpr (std::floating_point<In>) {
    const In rounded = std::round(value);
    if (rounded >= static_cast<In>(Limits::max())) {
      return Limits::max();
    }
    if (rounded <= static_cast<In>(Limits::min())) {
      return Limits::min();
    }
    return std::isnan(value) ? Out{0} : static_cast<Out>(rounded);
  } else {
    if (std::cmp_greater(value, Limits::max())) {
      return Limits::max();
    }
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
    return std::cmp_less(value, Limits::min()) ? Limits::min() : static_cast<Out>(value);
  }
}

}  // namespace stoker
