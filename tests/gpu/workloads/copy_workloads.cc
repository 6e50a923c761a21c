#include <stoker/kernels/copy/copy_task.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

GpuJob cast(GpuTensors& tensors, int samples) {
  const std::vector shapes(samples, Shape{224, 224, 3});
  const std::vector<TensorView> in = tensors.noise_batch(DType::UInt8, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(DType::Float32, shapes);
  std::vector<kernels::CopyTask> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    tasks.push_back({in[sample], out[sample]});
  }
  return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

const bool kAdded = add_workloads({
    {"Cast, uint8 to float32", Workload::Access::Any, cast},
});

}  // namespace
}  // namespace stoker::testing
