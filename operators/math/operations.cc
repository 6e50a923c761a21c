#include <stoker/operators/math/operations.h>

#include <stoker/operators/math/type_rules.h>

#include <optional>

namespace stoker::operators {
namespace {

using kernels::Expression;
using kernels::Opcode;

struct Rule {
  std::string_view symbol;
  int operand_count;
  std::optional<Opcode> opcode;  // None leaves the operand as it is.
  bool allows_all_bool = false;
  bool gives_reals = false;
};

Rule rule_of(Operation operation) {
  switch (operation) {
    case Operation::Plus:
      return {.symbol = "+", .operand_count = 1, .allows_all_bool = true};
    case Operation::Negate:
      return {.symbol = "-", .operand_count = 1, .opcode = Opcode::Negate};
    case Operation::Add:
      return {.symbol = "+", .operand_count = 2, .opcode = Opcode::Add};
    case Operation::Subtract:
      return {.symbol = "-", .operand_count = 2, .opcode = Opcode::Subtract};
    case Operation::Multiply:
      return {
          .symbol = "*", .operand_count = 2, .opcode = Opcode::Multiply, .allows_all_bool = true};
    case Operation::Divide:
      return {.symbol = "/", .operand_count = 2, .opcode = Opcode::Divide, .gives_reals = true};
  }
  throw InternalError("there is no operation number ", static_cast<int>(operation));
}

DType result_type(const Rule& rule, std::span<const Term> operands) {
  DType dtype = operands.front().dtype;
  for (const Term& operand : operands) {
    dtype = promote(dtype, operand.dtype);
  }
  require(dtype != DType::Bool || rule.allows_all_bool, "'", rule.symbol,
          "' needs an operand that is not bool. Multiply one by 1 to make it a number");
  return rule.gives_reals && !is_floating(dtype) ? DType::Float32 : dtype;
}

}  // namespace

std::span<const EnumName> enum_names(Operation) {
  static constexpr EnumName kNames[] = {{Operation::Plus, "pos"},     {Operation::Negate, "neg"},
                                        {Operation::Add, "add"},      {Operation::Subtract, "sub"},
                                        {Operation::Multiply, "mul"}, {Operation::Divide, "div"}};
  return kNames;
}

Term append_operation(Expression& expression, Operation operation, std::span<const Term> operands) {
  const Rule rule = rule_of(operation);
  require(std::ssize(operands) == rule.operand_count, "'", operation, "' takes ",
          rule.operand_count, " operands, but got ", operands.size());
  const DType dtype = result_type(rule, operands);
  if (!rule.opcode) {
    return {expression.convert(operands.front().value, dtype), dtype};
  }
  std::array<Expression::Value, Expression::kMaxArguments> arguments{};
  for (size_t index = 0; index < operands.size(); ++index) {
    arguments[index] = expression.convert(operands[index].value, working_type(dtype));
  }
  const auto result = expression.apply(*rule.opcode, std::span(arguments).first(operands.size()));
  return {expression.convert(result, dtype), dtype};
}

}  // namespace stoker::operators
