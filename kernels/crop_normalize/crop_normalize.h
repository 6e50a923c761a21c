#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

#include <span>

namespace stoker::kernels {

/// How the elements of one output channel are computed.
struct ChannelNormalization {
  /// An input element becomes (element - mean) * factor + offset, each step rounded to float32, so
  /// that all instruction sets agree. The default offset keeps the sign of a zero.
  float mean = 0;
  float factor = 1;
  float offset = -0.0F;
  /// The value wherever there is no input element.
  float fill = 0;

  constexpr float operator()(float element) const { return (element - mean) * factor + offset; }
};

/// One sample. Cropping, mirroring and the change of layout are all in the strides of `in`.
struct CropNormalizeTask {
  /// Has the output's order of axes, and any dtype.
  StridedView in;
  /// Has any dtype, and does not overlap `in`.
  TensorView out;
  /// Where in `out` the input goes. It must fit.
  Coordinates start;
  int channel_axis = 0;
  /// One for each channel of `out`.
  std::span<const ChannelNormalization> channels;
  /// Write past the CPU's caches: faster if `out` is not in them and will not be read soon.
  bool bypass_cache = false;
};

/// Writes every element of `task.out`.
void run(CpuContext& cpu, const CropNormalizeTask& task);

/// The same bits, but for the payload of a NaN. The input's elements must be aligned, and what lies
/// between its rows may be read.
void run(GpuContext& gpu, std::span<const CropNormalizeTask> tasks);

}  // namespace stoker::kernels
