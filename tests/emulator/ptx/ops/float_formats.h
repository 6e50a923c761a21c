#pragma once

#include <cstdint>

namespace stoker::emulator::ptx {

enum class Rounding : uint32_t { Nearest, TowardZero, Down, Up };

/// Exact.
float half_to_float(uint16_t bits);

/// These round once. Every NaN becomes 0x7FFF, as on a GPU.
uint16_t round_to_half(double value, Rounding rounding = Rounding::Nearest);
uint16_t round_to_bfloat(double value, Rounding rounding = Rounding::Nearest);

}  // namespace stoker::emulator::ptx
