#include <stoker/operators/math/operations.h>

#include <stoker/operators/math/type_rules.h>

#include <algorithm>

namespace stoker::operators {
namespace {

using kernels::Expression;
using kernels::Opcode;
using enum Operation::Types;
using enum Operation::Form;

constexpr Operation kOperations[] = {
    {"pos", "+", 1, Any, Opcode::Convert, Identity},
    {"neg", "-", 1, Numbers, Opcode::Negate},
    {"add", "+", 2, Numbers, Opcode::Add},
    {"sub", "-", 2, Numbers, Opcode::Subtract},
    {"mul", "*", 2, Any, Opcode::Multiply},
    {"div", "/", 2, Reals, Opcode::Divide},
    // As in DALI, this does not round a floating-point quotient.
    {"floordiv", "//", 2, Numbers, Opcode::Divide},
    {"mod", "%", 2, Numbers, Opcode::Remainder},
    {"pow", "**", 2, Numbers, Opcode::Power},
    {"eq", "==", 2, Comparison, Opcode::Equal},
    {"ne", "!=", 2, Comparison, Opcode::Equal, Inverted},
    {"lt", "<", 2, Comparison, Opcode::Less},
    {"le", "<=", 2, Comparison, Opcode::LessEqual},
    {"gt", ">", 2, Comparison, Opcode::Less, Swapped},
    {"ge", ">=", 2, Comparison, Opcode::LessEqual, Swapped},
    {"invert", "~", 1, Bits, Opcode::Not},
    {"bitwise_and", "&", 2, Bits, Opcode::And},
    {"bitwise_or", "|", 2, Bits, Opcode::Or},
    {"bitwise_xor", "^", 2, Bits, Opcode::Xor},
    {"abs", "abs", 1, Numbers, Opcode::Absolute},
    {"min", "min", 2, Numbers, Opcode::Minimum},
    {"max", "max", 2, Numbers, Opcode::Maximum},
    {"clamp", "clamp", 3, Numbers, Opcode::Maximum, Clamp},
    {"fpow", "fpow", 2, Reals, Opcode::Power},
    {"atan2", "atan2", 2, Reals, Opcode::Atan2},
    {"fabs", "fabs", 1, Reals, Opcode::Absolute},
    {"floor", "floor", 1, Reals, Opcode::Floor},
    {"ceil", "ceil", 1, Reals, Opcode::Ceil},
    {"sqrt", "sqrt", 1, Reals, Opcode::Sqrt},
    {"rsqrt", "rsqrt", 1, Reals, Opcode::Rsqrt},
    {"cbrt", "cbrt", 1, Reals, Opcode::Cbrt},
    {"exp", "exp", 1, Reals, Opcode::Exp},
    {"log", "log", 1, Reals, Opcode::Log},
    {"log2", "log2", 1, Reals, Opcode::Log2},
    {"log10", "log10", 1, Reals, Opcode::Log10},
    {"sin", "sin", 1, Reals, Opcode::Sin},
    {"cos", "cos", 1, Reals, Opcode::Cos},
    {"tan", "tan", 1, Reals, Opcode::Tan},
    {"asin", "asin", 1, Reals, Opcode::Asin},
    {"acos", "acos", 1, Reals, Opcode::Acos},
    {"atan", "atan", 1, Reals, Opcode::Atan},
    {"sinh", "sinh", 1, Reals, Opcode::Sinh},
    {"cosh", "cosh", 1, Reals, Opcode::Cosh},
    {"tanh", "tanh", 1, Reals, Opcode::Tanh},
    {"asinh", "asinh", 1, Reals, Opcode::Asinh},
    {"acosh", "acosh", 1, Reals, Opcode::Acosh},
    {"atanh", "atanh", 1, Reals, Opcode::Atanh},
};

/// Brings an operand to the type that the kernel works in.
Expression::Value convert_operand(Expression& expression, const Operation& operation,
                                  const Term& operand, DType common) {
  // This is the only promotion of an integer that can change its value, and so the order of two.
  if (operand.dtype == DType::UInt64 && common == DType::Int64) {
    if (operation.types == Comparison) {
      return operand.value;
    }
    if (operation.opcode == Opcode::Minimum || operation.opcode == Opcode::Maximum) {
      return expression.apply(Opcode::CapToInt64, std::array{operand.value});
    }
  }
  const bool compares_bools = operation.types == Comparison && common == DType::Bool;
  return expression.convert(operand.value, compares_bools ? DType::UInt8 : working_type(common));
}

Expression::Value append_steps(Expression& expression, const Operation& operation,
                               std::span<const Expression::Value> values, DType common) {
  const Opcode opcode = operation.opcode;
  switch (operation.form) {
    case Swapped:
      return expression.apply(opcode, std::array{values[1], values[0]});
    case Inverted:
      return expression.apply(Opcode::Not, std::array{expression.apply(opcode, values)});
    case Clamp:
      return expression.apply(Opcode::Minimum,
                              std::array{expression.apply(opcode, values.first(2)), values[2]});
    default:
      return expression.apply(
          opcode == Opcode::Multiply && common == DType::Bool ? Opcode::And : opcode, values);
  }
}

}  // namespace

const Operation& find_operation(std::string_view name) {
  const Operation* match = std::ranges::find(kOperations, name, &Operation::name);
  require(match != std::end(kOperations), "there is no operation '", name.substr(0, 80), "'");
  return *match;
}

DType common_type(const Operation& operation, std::span<const Term> operands) {
  DType dtype = operands.front().dtype;
  for (const Term& operand : operands) {
    dtype = promote(dtype, operand.dtype);
  }
  require(dtype != DType::Bool || (operation.types != Numbers && operation.types != Reals), "'",
          operation.symbol,
          "' needs an operand that is not bool. Multiply one by 1 to make it a number");
  require(operation.types != Bits || !is_floating(dtype), "'", operation.symbol,
          "' takes integers and bools, but got ", dtype,
          ". Cast it, or put comparisons in parentheses");
  return operation.types == Reals && !is_floating(dtype) ? DType::Float32 : dtype;
}

Term append_operation(Expression& expression, const Operation& operation,
                      std::span<const Term> operands) {
  const DType common = common_type(operation, operands);
  if (operation.form == Identity ||
      (operation.opcode == Opcode::Absolute && is_unsigned_integer(common))) {
    return {expression.convert(operands.front().value, common), common};
  }
  std::array<Expression::Value, Operation::kMaxOperands> values{};
  for (size_t index = 0; index < operands.size(); ++index) {
    values[index] = convert_operand(expression, operation, operands[index], common);
  }
  const auto result =
      append_steps(expression, operation, std::span(values).first(operands.size()), common);
  const DType dtype = operation.types == Comparison ? DType::Bool : common;
  return {expression.convert(result, dtype), dtype};
}

}  // namespace stoker::operators
