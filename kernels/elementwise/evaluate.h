#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/elementwise/expression.h>

#include <span>

namespace stoker::kernels {

/// Computes `expression` for every element of `out`, in one pass over memory. The operands have the
/// expression's types, and broadcast to `out`'s shape. `out` may be an operand of its own shape and
/// type, but must not otherwise overlap one. An integer divided by zero is an `ArgumentError`.
struct EvaluateTask {
  const Expression* expression;
  std::span<const ConstTensorView> operands;
  TensorView out;

  /// Throws `InternalError` unless the tensors have the expression's types.
  void check() const;
};

void run(CpuContext& cpu, const EvaluateTask& task);

/// The tasks point to one expression. The results are the CPU's, except for which NaN stands for a
/// NaN, and that the functions of reals which are not exact there may differ by 8 ulps.
void run(GpuContext& gpu, std::span<const EvaluateTask> tasks);

}  // namespace stoker::kernels
