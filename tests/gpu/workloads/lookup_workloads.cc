#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/lookup/lookup.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

// What they hold has no bearing on the speed.
constexpr std::array<std::byte, 257 * sizeof(float)> kEntries{};

template <DType kOut>
GpuJob look_up(GpuTensors& tensors, int samples) {
  const std::vector<Shape> shapes = ragged_shapes(samples, {150, 150, 3}, {300, 300, 3});
  const std::vector<TensorView> keys = tensors.noise_batch(DType::UInt8, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(kOut, shapes);
  std::vector<kernels::LookupTask> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    tasks.push_back({keys[sample], {kEntries.data(), kOut, {257}}, out[sample]});
  }
  return {total_bytes(keys) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

GpuJob one_hot(GpuTensors& tensors, int samples) {
  const auto labels = tensors.noise_batch(DType::UInt8, std::vector(samples, Shape{40, 40}));
  const auto out = tensors.allocate_batch(DType::Float32, std::vector(samples, Shape{40, 40, 101}));
  const TensorView off = tensors.upload({kEntries.data(), DType::Float32, {}});
  std::vector<kernels::CopyTask> fills;
  std::vector<kernels::MarkLabelsTask> marks;
  for (int sample = 0; sample < samples; ++sample) {
    fills.push_back({{off.data, off.dtype, out[sample].shape, {0, 0, 0}}, out[sample]});
    marks.push_back({labels[sample], kEntries.data(), 2, out[sample]});
  }
  return {total_bytes(labels) + total_bytes(out), [fills, marks](GpuContext& gpu) {
            run(gpu, fills);
            run(gpu, marks);
          }};
}

const bool kLookupAdded = add_workloads({
    {"Lookup table, ragged uint8 to float32", Workload::Access::Lean, look_up<DType::Float32>},
    {"Lookup table, ragged uint8 to uint8", Workload::Access::Lean, look_up<DType::UInt8>},
    {"One-hot, 101 classes, float32", Workload::Access::Any, one_hot},
});

}  // namespace
}  // namespace stoker::testing
