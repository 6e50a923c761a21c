#pragma once

#include <cstdint>
#include <span>

#include "emulator/ptx/decode/operation.h"

// Instructions on `f16` and `f16x2` work on each half as a double, which rounds only once.

namespace stoker::emulator::ptx {

inline constexpr Type kDouble{Type::Kind::Float, 8};

/// The half at `index` in a word, as a double. If `flushes`, a subnormal becomes zero.
Value widen_half(Operation& op, Value word, uint32_t index, bool flushes);

/// Puts one or two values of 16 bits in `destination`, the first lowest.
void pack_halves(Operation& op, Value destination, std::span<const Value> halves);

}  // namespace stoker::emulator::ptx
