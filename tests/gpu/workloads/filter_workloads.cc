#include <stoker/kernels/filter/correlate.h>
#include <stoker/kernels/filter/separable.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

constexpr std::array kFilterWeights = {0.1F, 0.1F, 0.1F, 0.1F, 0.2F, 0.1F, 0.1F, 0.1F, 0.1F};

/// Copies of `task` for ragged DHWC samples.
template <class Task>
GpuJob filter_job(GpuTensors& tensors, DType dtype, const std::vector<Shape>& shapes, Task task) {
  const std::vector<TensorView> in = tensors.noise_batch(dtype, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(dtype, shapes);
  std::vector<Task> tasks;
  tasks.reserve(shapes.size());
  for (size_t sample = 0; sample < shapes.size(); ++sample) {
    const Shape& shape = shapes[sample];
    task.in = {in[sample].data, dtype, 1, {shape[0], shape[1], shape[2]}, shape[3]};
    task.out = {out[sample].data, dtype, 1, task.in.extents, shape[3]};
    tasks.push_back(task);
  }
  return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

std::vector<Shape> filtered_images(int samples) {
  return ragged_shapes(samples, {1, 110, 110, 3}, {1, 160, 160, 3});
}

GpuJob filter_images(GpuTensors& tensors, int samples) {
  const auto* bytes = reinterpret_cast<const std::byte*>(kFilterWeights.data());
  const TensorView weights = tensors.upload({bytes, DType::Float32, {3, 3}});
  const kernels::CorrelateTask task{
      .weights = weights.values<float>().data(), .window = {1, 3, 3}, .anchor = {0, 1, 1}};
  return filter_job(tensors, DType::UInt8, filtered_images(samples), task);
}

GpuJob blur_images(GpuTensors& tensors, int samples) {
  kernels::SeparableFilterTask task;
  task.terms[0][1] = task.terms[0][2] = std::span(kFilterWeights).first(7);
  return filter_job(tensors, DType::UInt8, filtered_images(samples), task);
}

GpuJob blur_volumes(GpuTensors& tensors, int samples) {
  kernels::SeparableFilterTask task;
  task.terms[0].fill(std::span(kFilterWeights).first(7));
  return filter_job(tensors, DType::Float32,
                    ragged_shapes(samples, {8, 32, 56, 1}, {12, 32, 64, 1}), task);
}

// Neighbouring outputs read the same elements again from cache, which `Lean` would count.
const bool kFilterAdded = add_workloads({
    {"Filter 3 x 3, ragged uint8 RGB", Workload::Access::Any, filter_images},
    {"Filter separably 7 x 7, ragged uint8 RGB", Workload::Access::Any, blur_images},
    {"Filter separably 7 x 7 x 7, ragged float32", Workload::Access::Any, blur_volumes},
});

}  // namespace
}  // namespace stoker::testing
