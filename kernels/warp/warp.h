#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/warp/warp_map.h>

namespace stoker::kernels {

/// Sets each pixel of `out` to the value of `in` where `map` places it. Both have the axes (depth,
/// height, width, channels), and a pixel's channels are adjacent. Values pass through float32
/// unless the task `copies()`. They have the same bits on every device and instruction set, but for
/// the sign of a zero and the payload of a NaN.
struct WarpTask {
  WarpMap map;
  /// May be empty only with a fill value.
  StridedView in;
  TensorView out;
  /// Whether pixels outside `in` are `fill`, or repeat its edge.
  bool has_fill = false;
  /// If pixels are blended, it must be a value of the input's dtype.
  double fill = 0;

  bool copies() const { return !map.is_linear && in.dtype == out.dtype; }

  float fill_as_float() const { return stoker::convert<float>(fill); }
  /// The element that the output has far outside the input, in the first bytes.
  uint64_t fill_as_output() const;
};

void run(CpuContext& cpu, const WarpTask& task);
/// The tasks share their dtypes.
void run(GpuContext& gpu, std::span<const WarpTask> tasks);

}  // namespace stoker::kernels
