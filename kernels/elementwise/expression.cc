#include <stoker/kernels/elementwise/expression.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

bool is_half(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

/// The next type on the way from `from` to `to`. Sending the rarer types through a common one keeps
/// the number of conversion loops small.
DType next_stop(DType from, DType to) {
  if (from == DType::Bool && to != DType::Float32) {
    return DType::UInt8;
  }
  return from != DType::Float32 && (is_half(from) || is_half(to)) ? DType::Float32 : to;
}

bool accepts(Opcode opcode, DType dtype, size_t num_arguments) {
  const bool is_real = is_floating(dtype) && !is_half(dtype);
  const bool is_number = is_real || is_integer(dtype);
  switch (opcode) {
    case Opcode::Negate:
      return num_arguments == 1 && is_number;
    case Opcode::Add:
    case Opcode::Subtract:
      return num_arguments == 2 && is_number;
    case Opcode::Multiply:
      return num_arguments == 2 && (is_number || dtype == DType::Bool);
    case Opcode::Divide:
      return num_arguments == 2 && is_real;
    case Opcode::Operand:
    case Opcode::Convert:
      break;
  }
  return false;
}

}  // namespace

Expression::Value Expression::operand(DType dtype) {
  return append({Opcode::Operand, dtype, 0, {}});
}

Expression::Value Expression::convert(Value value, DType dtype) {
  const DType from = dtype_at(value);
  if (from != dtype && !is_floating(dtype) && (is_floating(from) || dtype == DType::Bool)) {
    throw InternalError("an expression cannot convert ", from, " to ", dtype);
  }
  while (dtype_at(value) != dtype) {
    value = append({Opcode::Convert, next_stop(dtype_at(value), dtype), 1, {value}});
  }
  return value;
}

Expression::Value Expression::apply(Opcode opcode, std::span<const Value> arguments) {
  const DType dtype = arguments.empty() ? DType::Bool : dtype_at(arguments.front());
  const auto has_dtype = [&](Value value) { return dtype_at(value) == dtype; };
  if (!accepts(opcode, dtype, arguments.size()) || !std::ranges::all_of(arguments, has_dtype)) {
    throw InternalError("opcode ", static_cast<int>(opcode), " does not take these ",
                        arguments.size(), " arguments, the first of which is ", dtype);
  }
  Step step{opcode, dtype, static_cast<int>(arguments.size()), {}};
  std::ranges::copy(arguments, step.arguments.begin());
  return append(step);
}

Expression::Value Expression::append(const Step& step) {
  steps_.push_back(step);
  return static_cast<Value>(steps_.size() - 1);
}

}  // namespace stoker::kernels
