#pragma once

#include "emulator/ptx/decode/operation.h"

namespace stoker::emulator::ptx {

/// Adds the steps of any instruction but a branch or a call, and takes the modifiers it knows.
void decode_operation(Operation& op);

// The same for one family each. They return false if the instruction is not theirs.

bool decode_bit_operation(Operation& op);
bool decode_carry_operation(Operation& op);
bool decode_collective(Operation& op);
bool decode_comparison(Operation& op);
bool decode_conversion(Operation& op);
bool decode_float_arithmetic(Operation& op);
bool decode_half_arithmetic(Operation& op);
bool decode_integer_arithmetic(Operation& op);
bool decode_memory_operation(Operation& op);
bool decode_move(Operation& op);
bool decode_packed_arithmetic(Operation& op);

}  // namespace stoker::emulator::ptx
