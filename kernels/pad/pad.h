#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/pad/padding.h>

namespace stoker::kernels {

/// Writes `in` with `padding` around it to `out`, which has its dtype and the shape
/// `padding.padded(in.shape)`.
struct PadTask {
  ConstTensorView in;
  Padding padding;
  TensorView out;
  /// Faster on the CPU when `out` is not in cache and will not be read soon.
  bool bypass_cache = false;
};

/// A large tensor is shared with the free threads.
void run(CpuContext& cpu, const PadTask& task);
void run(GpuContext& gpu, std::span<const PadTask> tasks);

}  // namespace stoker::kernels
