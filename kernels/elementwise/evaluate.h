#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/elementwise/expression.h>

#include <span>

namespace stoker::kernels {

/// Computes `expression` for every element of `out`, in one pass over memory. The operands have the
/// expression's types, and broadcast to `out`'s shape. `out` may be an operand of its own shape and
/// type, but must not otherwise overlap one. Throws `ArgumentError`, with `out` partly written, if
/// an integer is divided by zero.
void evaluate(CpuContext& cpu, const Expression& expression,
              std::span<const ConstTensorView> operands, const TensorView& out);

}  // namespace stoker::kernels
