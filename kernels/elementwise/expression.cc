#include <stoker/kernels/elementwise/expression.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

/// The next type on the way from `from` to `to`. Sending the rarer types through a common one keeps
/// the number of conversion loops small.
DType next_stop(DType from, DType to) {
  if (from == DType::Bool && to != DType::Float32) {
    return DType::UInt8;
  }
  return from != DType::Float32 && (is_half(from) || is_half(to)) ? DType::Float32 : to;
}

size_t argument_count(Opcode opcode) {
  return opcode <= Opcode::Absolute || opcode == Opcode::Not || opcode > Opcode::Atan2 ? 1 : 2;
}

/// The types are those of the first and the last argument.
bool accepts(Opcode opcode, DType first, DType last) {
  const bool is_real = is_floating(first) && !is_half(first);
  if (first != last) {
    return is_comparison(opcode) && std::min(first, last) == DType::UInt64 &&
           std::max(first, last) == DType::Int64;
  }
  if (opcode <= Opcode::CapToInt64) {
    return opcode == Opcode::CapToInt64 && first == DType::UInt64;
  }
  if (is_bitwise(opcode)) {
    return !is_floating(first);
  }
  if (opcode == Opcode::Absolute && is_unsigned_integer(first)) {
    return false;
  }
  return is_real || (is_integer(first) && opcode < Opcode::Atan2);
}

DType result_type(Opcode opcode, DType argument) {
  if (opcode == Opcode::CapToInt64) {
    return DType::Int64;
  }
  return is_comparison(opcode) ? DType::Bool : argument;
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
  if (arguments.size() != argument_count(opcode) ||
      !accepts(opcode, dtype, dtype_at(arguments.back()))) {
    throw InternalError("opcode ", static_cast<int>(opcode), " does not take these ",
                        arguments.size(), " arguments, the first of which is ", dtype);
  }
  Step step{opcode, result_type(opcode, dtype), static_cast<int>(arguments.size()), {}};
  std::ranges::copy(arguments, step.arguments.begin());
  return append(step);
}

Expression::Value Expression::append(const Step& step) {
  constexpr size_t kUsualSteps = 16;  // Expressions are built for each sample, however small.
  steps_.reserve(kUsualSteps);
  steps_.push_back(step);
  return static_cast<Value>(steps_.size() - 1);
}

}  // namespace stoker::kernels
