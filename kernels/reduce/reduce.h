#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/reduce/reduce_plan.h>

namespace stoker::kernels {

enum class Reduction { Sum, Mean, Min, Max, MeanSquare, RootMeanSquare, Variance, StdDev };

/// One sample's reduction.
struct ReduceTask {
  Reduction reduction;
  ConstTensorView in;
  /// Of any dtype. Its shape is the input's, with 1 on every reduced axis.
  TensorView out;
  /// For `Variance` and `StdDev`. It has the rank of `out`, and broadcasts to it.
  ConstTensorView mean;
  /// For `Variance` and `StdDev`: what to take from the number of elements before dividing by it.
  int64_t ddof = 0;

  /// Throws `ArgumentError` if the shapes do not fit, or for `Min` and `Max` of no elements.
  void check() const;
};

/// Sums of integers are exact, and wrap around if an integer output cannot hold them. Other sums
/// are made in float64, and an integer output takes the whole part of the result, saturated.
/// Empty groups, NaN and infinity give what NumPy gives, so `Min` and `Max` of no elements throw
/// `ArgumentError`. The result does not depend on the number of threads.
void run(CpuContext& cpu, const ReduceTask& task);

/// The same, but that float64 sums are added up in another order, which depends only on the
/// sample's shape and dtype. `mean` is on the device too.
void run(GpuContext& gpu, std::span<const ReduceTask> tasks);

}  // namespace stoker::kernels
