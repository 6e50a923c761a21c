#pragma once

#include <stoker/core/dtype.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace stoker::kernels {

/// What one step of an expression does to each element.
enum class Opcode : uint8_t {
  Operand,  // Reads a tensor.
  Convert,
  Negate,
  Add,
  Subtract,
  Multiply,
  Divide,
};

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

  /// Appends an operation on arguments of one type, which is also the result's. All take float32
  /// and float64, all but Divide take integers and wrap, and Multiply takes bool.
  Value apply(Opcode opcode, std::span<const Value> arguments);

  std::span<const Step> steps() const { return steps_; }
  DType dtype_at(Value value) const { return steps_[static_cast<size_t>(value)].dtype; }

 private:
  Value append(const Step& step);

  std::vector<Step> steps_;
};

}  // namespace stoker::kernels
