#pragma once

#include <stoker/kernels/elementwise/expression.h>

#include <span>
#include <string_view>

namespace stoker::operators {

/// An operator or a mathematical function, as users write it on nodes.
struct Operation {
  static constexpr int kMaxOperands = 3;

  /// Which types it takes and gives, once the operands' types are promoted to one.
  enum class Types : uint8_t {
    Any,         ///< Gives that type.
    Numbers,     ///< Gives that type, which is not bool.
    Reals,       ///< Like `Numbers`, but integers become float32.
    Bits,        ///< Gives that type, which is not floating-point.
    Comparison,  ///< Gives bool.
  };

  /// How its kernel steps differ from one `opcode` applied to the operands.
  enum class Form : uint8_t { Plain, Identity, Swapped, Inverted, Clamp };

  std::string_view name;
  std::string_view symbol;
  int operand_count;
  Types types;
  kernels::Opcode opcode;
  Form form = Form::Plain;
};

/// Throws `ArgumentError` if there is none of this name.
const Operation& find_operation(std::string_view name);

/// A value in an expression that is being built.
struct Term {
  kernels::Expression::Value value;
  /// The type that it promotes as. A literal's value is stored in a wider one.
  DType dtype;
};

/// The type that the operands are promoted to. Throws `ArgumentError` if `operation` refuses it.
DType common_type(const Operation& operation, std::span<const Term> operands);

/// Appends `operation` to `expression`, with the conversions that promotion calls for. The result
/// may be an operand of the next call, and a chain gives the same bits as its parts would alone.
Term append_operation(kernels::Expression& expression, const Operation& operation,
                      std::span<const Term> operands);

}  // namespace stoker::operators
