#pragma once

#include <stoker/core/dtype.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace stoker::kernels {

/// What one step of an expression does to each element. A number is an integer or a real, and a
/// real is float32 or float64. Integer results wrap.
enum class Opcode : uint8_t {
  Operand,  // Reads a tensor.
  Convert,
  CapToInt64,  // From uint64, saturating.

  // Of one number.
  Negate,
  Absolute,  // Not of unsigned integers.

  // Of two numbers.
  Add,
  Subtract,
  Multiply,
  Divide,     // Integers truncate. An integer divisor of zero is an error.
  Remainder,  // Of a truncating division, so it has the dividend's sign.
  Power,      // For integers a negative exponent divides 1 by the power.
  Minimum,    // These two propagate NaN.
  Maximum,

  // Of two numbers, giving bool. A uint64 may also be compared with an int64.
  Equal,
  Less,
  LessEqual,

  // Of integers or bools.
  Not,
  And,
  Or,
  Xor,

  // Of two reals.
  Atan2,

  // Of one real.
  Floor,
  Ceil,
  Sqrt,
  Rsqrt,
  Cbrt,
  Exp,
  Log,
  Log2,
  Log10,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
};

constexpr bool is_comparison(Opcode opcode) {
  return opcode >= Opcode::Equal && opcode <= Opcode::LessEqual;
}

constexpr bool is_bitwise(Opcode opcode) { return opcode >= Opcode::Not && opcode <= Opcode::Xor; }

/// An elementwise computation as a list of typed steps, the last of which is the result. It knows
/// nothing of shapes or devices, and converts nothing by itself: promotion is the caller's rule.
class Expression {
 public:
  static constexpr int kMaxArguments = 2;

  /// The position of a step in `steps()`.
  using Value = int;

  struct Step {
    Opcode opcode;
    DType dtype;  // Of the result.
    int num_arguments;
    std::array<Value, kMaxArguments> arguments;
  };

  /// Appends the next operand. Operands are bound to tensors in the order of these calls.
  Value operand(DType dtype);

  /// Converts to a floating-point type, or from an integer or bool to an integer type, wrapping.
  /// The 16-bit floating-point types go by way of float32. Adds no step if the type is the same.
  Value convert(Value value, DType dtype);

  /// Appends an operation. Unless `Opcode` says otherwise, the arguments have one type, which is
  /// also the result's.
  Value apply(Opcode opcode, std::span<const Value> arguments);

  std::span<const Step> steps() const { return steps_; }
  DType dtype_at(Value value) const { return steps_[static_cast<size_t>(value)].dtype; }

 private:
  Value append(const Step& step);

  std::vector<Step> steps_;
};

}  // namespace stoker::kernels
