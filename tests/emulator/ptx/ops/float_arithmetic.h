#pragma once

#include <span>

#include "emulator/ptx/decode/operation.h"

namespace stoker::emulator::ptx {

/// Adds the step for the opcode of `op` on values of `f32` or `f64`, whatever its own type and
/// modifiers are. Returns false if it is not one of floating-point arithmetic.
bool add_float_step(Operation& op, Type type, Value result, std::span<const Value> sources);

}  // namespace stoker::emulator::ptx
