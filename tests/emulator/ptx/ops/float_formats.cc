#include "emulator/ptx/ops/float_formats.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace stoker::emulator::ptx {
namespace {

/// Rounds to a format of 16 bits, of which `FractionBits` follow the exponent.
template <int FractionBits>
uint16_t round_to_16_bits(double value, Rounding rounding) {
  constexpr int kBias = (1 << (14 - FractionBits)) - 1;
  constexpr uint64_t kInfinity = uint64_t{2 * kBias + 1} << FractionBits;
  if (std::isnan(value)) {
    return 0x7FFF;
  }
  const bool is_negative = std::signbit(value);
  const uint16_t sign = is_negative ? 0x8000 : 0;
  if (value == 0 || std::isinf(value)) {
    return sign | (value == 0 ? 0 : kInfinity);
  }
  const auto bits = std::bit_cast<uint64_t>(std::abs(value));
  const int exponent = static_cast<int>(bits >> 52) - 1023 + kBias;
  const uint64_t significand = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const int dropped = std::min(52 - FractionBits + std::max(1 - exponent, 0), 62);
  const uint64_t unit = uint64_t{1} << dropped;

  const bool is_outward = rounding == (is_negative ? Rounding::Down : Rounding::Up);
  uint64_t increment = is_outward ? unit - 1 : 0;
  if (rounding == Rounding::Nearest) {
    increment = unit / 2 - 1 + (significand >> dropped & 1);
  }
  // The significand's leading one, and any carry out of it, add to the exponent.
  const uint64_t magnitude = (static_cast<uint64_t>(std::max(exponent - 1, 0)) << FractionBits) +
                             ((significand + increment) >> dropped);
  const bool may_overflow = is_outward || rounding == Rounding::Nearest;
  return sign | std::min(magnitude, may_overflow ? kInfinity : kInfinity - 1);
}

}  // namespace

float half_to_float(uint16_t bits) {
  const uint32_t magnitude = bits & 0x7FFF;
  float value = 0;
  if (magnitude < 0x400) {
    value = static_cast<float>(magnitude) * 0x1p-24F;
  } else {
    const uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    value = std::bit_cast<float>((magnitude << 13) + (rebias << 23));
  }
  return bits >= 0x8000 ? -value : value;
}

uint16_t round_to_half(double value, Rounding rounding) {
  return round_to_16_bits<10>(value, rounding);
}

uint16_t round_to_bfloat(double value, Rounding rounding) {
  return round_to_16_bits<7>(value, rounding);
}

}  // namespace stoker::emulator::ptx
