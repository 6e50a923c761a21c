#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// An affine map between points of up to `kMaxCoordinates` coordinates.
struct PointMap {
  static constexpr int kMaxCoordinates = 6;

  float factors[kMaxCoordinates][kMaxCoordinates] = {};
  float offsets[kMaxCoordinates] = {};
};

/// Maps each point of `in` to the same point of `out`. The last axis of each holds the coordinates.
/// Sums are in float32, with the same bits on every device. A factor of zero is skipped, so a NaN
/// reaches only the coordinates that depend on it.
struct TransformPointsTask {
  PointMap map;
  ConstTensorView in;
  TensorView out;

  int in_coordinates() const { return static_cast<int>(in.shape[in.shape.rank() - 1]); }
  int out_coordinates() const { return static_cast<int>(out.shape[out.shape.rank() - 1]); }
  int64_t points() const { return in.size() / in_coordinates(); }
};

void run(CpuContext& cpu, const TransformPointsTask& task);
/// The tasks share their dtypes.
void run(GpuContext& gpu, std::span<const TransformPointsTask> tasks);

}  // namespace stoker::kernels
