#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels::dsp {

/// Finds the part of a clip that runs from the start of its first loud window to the end of its
/// last. A window ends at each element, with silence before the clip. Without a loud one the part
/// is empty, and it is the whole clip if that has a NaN or an infinity.
struct LoudRegionTask {
  /// Of any dtype, with fewer than 2^31 elements, which are read as float32.
  ConstTensorView in;
  /// From 1 to the clip's length, unless that is 0.
  int64_t window;
  /// A window is loud if its mean square is at least `ratio` times `reference`.
  double ratio;
  /// With 0, the greatest mean square.
  double reference;
  int32_t* begin;
  int32_t* length;
};

void run(CpuContext& cpu, const LoudRegionTask& task);
void run(GpuContext& gpu, std::span<const LoudRegionTask> tasks);

}  // namespace stoker::kernels::dsp
