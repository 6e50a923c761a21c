#pragma once

#include <stoker/kernels/elementwise/expression.h>

namespace stoker::kernels {

/// One step of the machine that evaluates expressions on a GPU. It has an accumulator in registers,
/// and numbered slots in shared memory. An instruction fetches a value, if it has a source, and
/// applies its opcode to the accumulator and that value. `Opcode::Operand` gives the value itself.
struct alignas(16) Instruction {
  enum class Source : uint8_t { None, Operand, Slot };
  static constexpr int16_t kNoSlot = -1;

  Opcode opcode = Opcode::Operand;
  /// The types of the first and the last argument, and of the result.
  DType first = DType::Bool;
  DType last = DType::Bool;
  DType result = DType::Bool;

  Source source = Source::None;
  /// An operand's type, and the one that it is fetched as. They differ only for a single number.
  DType stored = DType::Bool;
  DType fetched = DType::Bool;
  uint8_t stored_bytes = 0;
  /// The number of the operand or the slot.
  int32_t index = 0;

  /// Where a copy of the result is kept.
  int16_t save_to = kNoSlot;
};

/// Instructions that leave an expression's result in the accumulator.
struct Program {
  std::vector<Instruction> instructions;
  int slots = 0;
  /// Whether all values fit in 32 bits, and all instructions are `is_simple`.
  bool is_light = true;
  /// Whether any instruction `may_divide_by_zero`.
  bool may_fault = false;
};

constexpr bool may_divide_by_zero(const Instruction& instruction) {
  return is_integer(instruction.result) &&
         (instruction.opcode == Opcode::Divide || instruction.opcode == Opcode::Remainder ||
          (instruction.opcode == Opcode::Power && !is_unsigned_integer(instruction.result)));
}

/// Whether its code is short enough to be repeated for each of a thread's elements.
constexpr bool is_simple(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::CapToInt64:
    case Opcode::Remainder:
    case Opcode::Power:
    case Opcode::Atan2:
    case Opcode::Cbrt:
      return false;
    case Opcode::Divide:
      return !is_integer(instruction.result);
    default:
      return instruction.opcode <= Opcode::Log && instruction.first == instruction.last;
  }
}

/// `is_scalar` says of each operand whether it is one number in every sample. Steps that the result
/// does not depend on are left out.
Program compile(const Expression& expression, const std::vector<bool>& is_scalar);

}  // namespace stoker::kernels
