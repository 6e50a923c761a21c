#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

#include <array>

namespace stoker::kernels {

/// An affine map of a pixel's channels. What lies beyond the numbers of channels is not read.
struct ColourMatrix {
  /// A row for each channel of the output.
  std::array<std::array<float, 3>, 3> weights{};
  std::array<float, 3> offsets{};
};

/// Whether a `ColourMatrixTask` can read and write `dtype`.
constexpr bool is_colour_dtype(DType dtype) { return size_of(dtype) <= 4 && dtype != DType::Bool; }

/// Applies `matrix` to each pixel, in float32, with the same bits on every device. The last axis of
/// each tensor has one or three channels, which are adjacent, and their other extents are equal.
struct ColourMatrixTask {
  StridedView in;
  TensorView out;
  ColourMatrix matrix;

  int in_channels() const { return static_cast<int>(in.shape[in.shape.rank() - 1]); }
  int out_channels() const { return static_cast<int>(out.shape[out.shape.rank() - 1]); }
};

void run(CpuContext& cpu, const ColourMatrixTask& task);
/// The tasks share their dtypes and their numbers of channels, and their inputs are dense.
void run(GpuContext& gpu, std::span<const ColourMatrixTask> tasks);

}  // namespace stoker::kernels
