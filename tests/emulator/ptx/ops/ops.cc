#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

bool decode_arithmetic(Operation& op) {
  switch (op.source_type().value_or(Type{}).kind) {
    case Type::Kind::Float:
      return decode_float_arithmetic(op);
    case Type::Kind::Half:
      return decode_half_arithmetic(op);
    default:
      return decode_carry_operation(op) || decode_packed_arithmetic(op) ||
             decode_bit_operation(op) || decode_integer_arithmetic(op);
  }
}

}  // namespace

void decode_operation(Operation& op) {
  if (!decode_move(op) && !decode_memory_operation(op) && !decode_conversion(op) &&
      !decode_comparison(op) && !decode_collective(op) && !decode_arithmetic(op)) {
    fail("the opcode is not supported");
  }
}

}  // namespace stoker::emulator::ptx
