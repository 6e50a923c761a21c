#pragma once

#include <bit>
#include <cstdint>

namespace stoker {

/// IEEE binary16, for storage. Conversion rounds to nearest even and overflows to infinity.
struct Float16 {
  uint16_t bits;

  Float16() = default;

  constexpr explicit Float16(float value) : bits(0) {
    const auto word = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffffU;
    uint32_t result = 0;
    if (magnitude > 0x7f800000U) {
      result = 0x7e00;
    } else if (magnitude >= 0x477ff000U) {  // 65520, halfway past the largest value.
      result = 0x7c00;
    } else if (magnitude < 0x38800000U) {
      // Floats in [0.5, 1) are spaced as subnormal halves are, so the addition does the rounding.
      result = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
    } else {
      result = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    }
    bits = static_cast<uint16_t>(result | ((word >> 16) & 0x8000U));
  }

  constexpr explicit operator float() const {
    const uint32_t magnitude = bits & 0x7fffU;
    uint32_t word = (magnitude << 13) + 0x38000000U;
    if (magnitude >= 0x7c00U) {
      word = (magnitude << 13) | 0x7f800000U;
    } else if (magnitude < 0x0400U) {
      word = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    }
    return std::bit_cast<float>(word | ((bits & 0x8000U) << 16));
  }
};

/// The upper half of a float32, for storage. Conversion rounds to nearest even.
struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;

  constexpr explicit BFloat16(float value) : bits(0) {
    const auto word = std::bit_cast<uint32_t>(value);
    const bool is_nan = (word & 0x7fffffffU) > 0x7f800000U;
    const uint32_t rounded = is_nan ? word | 0x00400000U : word + 0x7fffU + ((word >> 16) & 1U);
    bits = static_cast<uint16_t>(rounded >> 16);
  }

  constexpr explicit operator float() const {
    return std::bit_cast<float>(static_cast<uint32_t>(bits) << 16);
  }
};

}  // namespace stoker
