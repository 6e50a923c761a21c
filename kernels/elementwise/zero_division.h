#pragma once

#include <stoker/kernels/elementwise/expression.h>

namespace stoker::kernels {

/// Throws the error for an integer `Divide`, `Remainder` or `Power` that divides by zero. `other`
/// is the argument that is not zero: the dividend, or the negative exponent.
template <std::integral T>
[[noreturn]] void refuse_zero_division(Opcode opcode, T other) {
  // In the widest type of its sign, even a byte prints as a number.
  const std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t> number{other};
  throw ArgumentError("integer division by zero in ",
                      opcode == Opcode::Power
                          ? concat("0 ** ", number)
                          : concat(number, opcode == Opcode::Divide ? " // 0" : " % 0"),
                      "; keep zeros out of the divisor, or compute in floating point");
}

}  // namespace stoker::kernels
