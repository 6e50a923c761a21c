#pragma once

#include <stoker/kernels/elementwise/expression.h>

#include <cstddef>

namespace stoker::kernels {

/// Computes `count` elements of one step from dense arguments. `out` may be an argument of the same
/// element size, but must not otherwise overlap one.
using Loop = void (*)(std::byte* out, const std::byte* const* arguments, int64_t count);

/// The loop, for this processor, of a step that `Expression` has accepted and that is not an
/// operand. Every instruction set gives the same bits, except for which NaN stands for a NaN.
Loop find_loop(Opcode opcode, DType result, DType argument);

}  // namespace stoker::kernels
