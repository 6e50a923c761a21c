#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/ptx/warp.h"

namespace stoker::emulator::ptx {

template <class T>
inline constexpr uint32_t kBitsOf = 8 * sizeof(T);

/// The integer with twice the bits of `T`, and the same sign.
template <class T, bool IsSigned = std::is_signed_v<T>>
using Doubled = std::conditional_t<
    sizeof(T) == 2, std::conditional_t<IsSigned, int32_t, uint32_t>,
    std::conditional_t<sizeof(T) == 4, std::conditional_t<IsSigned, int64_t, uint64_t>,
                       std::conditional_t<IsSigned, __int128_t, __uint128_t>>>;

template <class T>
T low_product(T a, T b) {
  return static_cast<T>(to_word(a) * to_word(b));
}

template <class T>
T high_product(T a, T b) {
  return static_cast<T>(Doubled<T>{a} * b >> kBitsOf<T>);
}

/// The low `count` bits of `value`, extended by their sign if `is_signed`.
inline int64_t extend(uint64_t value, uint32_t count, bool is_signed) {
  const uint32_t unused = 64 - count;
  return is_signed ? static_cast<int64_t>(value << unused) >> unused
                   : static_cast<int64_t>(value << unused >> unused);
}

}  // namespace stoker::emulator::ptx
