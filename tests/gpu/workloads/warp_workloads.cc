#include <stoker/kernels/points/points.h>
#include <stoker/kernels/warp/warp.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

/// Turns the samples by about 16 degrees, about their first pixel.
GpuJob warp(GpuTensors& tensors, DType dtype, const std::vector<Shape>& shapes) {
  constexpr kernels::WarpMap::Matrix kTurn = {{{1, 0, 0.1}, {0, 0.96, 0.28}, {0, -0.28, 0.96}}};
  const std::vector<TensorView> in = tensors.noise_batch(dtype, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(dtype, shapes);
  std::vector<kernels::WarpTask> tasks;
  tasks.reserve(shapes.size());
  for (size_t sample = 0; sample < shapes.size(); ++sample) {
    const Shape extents = shapes[sample].slice(shapes[sample][0] == 1 ? 1 : 0, 3);
    tasks.push_back({kernels::WarpMap::make(kTurn, extents, /*is_linear=*/true), in[sample],
                     out[sample], /*has_fill=*/true});
  }
  return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

GpuJob warp_images(GpuTensors& tensors, int samples) {
  return warp(tensors, DType::UInt8, ragged_shapes(samples, {1, 130, 130, 3}, {1, 200, 200, 3}));
}

GpuJob warp_volumes(GpuTensors& tensors, int samples) {
  return warp(tensors, DType::Float32, std::vector(samples, Shape{16, 32, 32, 1}));
}

GpuJob transform_points(GpuTensors& tensors, int samples) {
  const std::vector<Shape> shapes = ragged_shapes(samples, {5000, 3}, {15000, 3});
  const std::vector<TensorView> in = tensors.noise_batch(DType::Float32, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(DType::Float32, shapes);
  const kernels::PointMap map = {{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, {1, 2, 3}};
  std::vector<kernels::TransformPointsTask> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    tasks.push_back({map, in[sample], out[sample]});
  }
  return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

const bool kWarpsAdded = add_workloads({
    {"Transform points, ragged float32", Workload::Access::Any, transform_points},
    {"Warp, ragged uint8 RGB", Workload::Access::Any, warp_images},
    {"Warp, float32 volumes", Workload::Access::Any, warp_volumes},
});

}  // namespace
}  // namespace stoker::testing
