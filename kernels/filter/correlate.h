#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/filter/planes.h>
#include <stoker/kernels/pad/padding.h>

namespace stoker::kernels {

/// Sets each element of `out` to the sum of `weights` times the window of `in` that starts `anchor`
/// before it. Sums are float32, and on the way to an integer dtype ties round to even.
struct CorrelateTask {
  /// The most that the number of weights times the number of channels may be.
  static constexpr int64_t kLargestWindow = int64_t{1} << 20;

  ConstPlanes in;
  /// No larger than `in`, with as many volumes and channels.
  Planes out;
  /// Row-major, on the tensors' device.
  const float* weights = nullptr;
  PerAxis<int64_t> window = {1, 1, 1};
  PerAxis<int64_t> anchor = {};
  PadMode border = PadMode::Reflect;
  /// For `PadMode::Constant`.
  float fill = 0;
};

void run(CpuContext& cpu, const CorrelateTask& task);
void run(GpuContext& gpu, std::span<const CorrelateTask> tasks);

}  // namespace stoker::kernels
