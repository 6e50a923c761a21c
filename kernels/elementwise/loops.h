#pragma once

#include <stoker/kernels/elementwise/expression.h>

#include <cstddef>

namespace stoker::kernels {

/// Computes `count` elements of one step from dense arguments. `out` may be an argument of the same
/// element size, but must not otherwise overlap one.
using Loop = void (*)(std::byte* out, const std::byte* const* arguments, int64_t count);

/// What a loop is chosen by.
struct Signature {
  Opcode opcode;
  DType result;
  DType first;  // The types of the first and the last argument.
  DType last;
};

/// The loop, for this processor, of a step that `Expression` has accepted and that is not an
/// operand. An element's result does not depend on its position, except for which NaN stands for a
/// NaN. Nor does it on the instruction set, except as `find_function_loop` says.
Loop find_loop(const Signature& signature);

// The parts of `find_loop`. Each gives null for a step that is not its own.

/// Comparisons, minima, maxima and bitwise operations.
Loop find_logic_loop(const Signature& signature);

/// Division, remainders and powers of integers.
Loop find_integer_loop(const Signature& signature);

/// Functions of reals. Floor, Ceil, Sqrt, Remainder and squares are exact or correctly rounded. The
/// rest may differ between instruction sets, and are within 4 ulps of the true value, Tan within 6.
Loop find_function_loop(const Signature& signature);

}  // namespace stoker::kernels
