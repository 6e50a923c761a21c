#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels::dsp {

/// Subtracts from each element `coefficient` times the one before it in memory. The dtypes may be
/// any. It computes in float32, unless `in` is float64.
struct PreemphasisTask {
  ConstTensorView in;
  float coefficient;
  /// The index of the element that stands before the first, or -1 for zero.
  int border;
  TensorView out;
};

void run(CpuContext& cpu, const PreemphasisTask& task);
/// The tasks share their dtypes.
void run(GpuContext& gpu, std::span<const PreemphasisTask> tasks);

}  // namespace stoker::kernels::dsp
