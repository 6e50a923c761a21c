#pragma once

#include <stoker/kernels/elementwise/expression.h>

#include <span>

namespace stoker::operators {

/// An arithmetic operation, as users write it on nodes.
enum class Operation : uint8_t { Plus, Negate, Add, Subtract, Multiply, Divide };

std::span<const EnumName> enum_names(Operation);

/// A value in an expression that is being built.
struct Term {
  kernels::Expression::Value value;
  /// The type that it promotes as. A literal's value is stored in a wider one.
  DType dtype;
};

/// Appends `operation` to `expression`, with the conversions that promotion calls for. The result
/// may be an operand of the next call, and a chain gives the same bits as its parts would alone.
/// Throws `ArgumentError` if the operation does not take these types.
Term append_operation(kernels::Expression& expression, Operation operation,
                      std::span<const Term> operands);

}  // namespace stoker::operators
