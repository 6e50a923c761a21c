#include <stoker/kernels/mixup/mixup.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

GpuJob mix_crops(GpuTensors& tensors, int samples) {
  const std::vector shapes(samples, Shape{224, 224, 3});
  const std::vector<TensorView> in = tensors.noise_batch(DType::UInt8, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(DType::UInt8, shapes);
  std::vector<kernels::MixupTask> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    tasks.push_back({in[sample].data, in[(sample + 1) % samples].data, 12345, out[sample]});
  }
  return {2 * total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

const bool kMixupAdded =
    add_workloads({{"MixUp, 224 x 224 uint8", Workload::Access::Vectorized, mix_crops}});

}  // namespace
}  // namespace stoker::testing
