#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/resample/resampling.h>

namespace stoker::kernels {

/// Throws unless `in` is uint8, int16, uint16, float16, bfloat16 or float32, and `out` is `in` or
/// float32.
void check_resample_dtypes(DType in, DType out);

/// Writes `out_box` of the resampled tensor to `out`, reading `in`, which holds
/// `resampling->input_box(out_box)` of the input. The two must not overlap. Integers are rounded
/// and saturated.
struct ResampleTask {
  const Resampling* resampling = nullptr;
  Box out_box;
  StridedView in;
  TensorView out;

  /// Throws unless the dtypes can be resampled and the shapes are those of the boxes.
  void check() const;
};

/// The result has the same bits whatever the box and the instruction set. From uint8 to uint8 the
/// arithmetic may be 16-bit fixed point, which is within one level of the exact result.
void run(CpuContext& cpu, const ResampleTask& task);

/// Sums the same pixels with the same weights, but in float32 with fused multiply-adds. Integers
/// are within one level of the CPU's. Each task must pass its `check`.
void run(GpuContext& gpu, std::span<const ResampleTask> tasks);

}  // namespace stoker::kernels
