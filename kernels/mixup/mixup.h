#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// A weighted mean of two tensors with the shape and dtype of `out`, which is uint8 or floating.
/// Bytes are rounded half up. The bits are the same on every device, but for those of a NaN.
struct MixupTask {
  static constexpr int32_t kSteps = 1 << 15;

  const std::byte* first;
  const std::byte* second;
  /// The weight of `first` times `kSteps`, and not negative. `second` has the rest.
  int16_t steps;
  TensorView out;
};

void run(CpuContext& cpu, const MixupTask& task);
/// The tasks share their dtype.
void run(GpuContext& gpu, std::span<const MixupTask> tasks);

}  // namespace stoker::kernels
