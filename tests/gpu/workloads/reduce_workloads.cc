#include <stoker/kernels/reduce/reduce_rules.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

using kernels::Reduction;

/// Of samples whose shapes are from `least` to `most`.
Workload reduction(std::string name, Reduction what, DType dtype, const Shape& axes,
                   const Shape& least, const Shape& most) {
  const auto prepare = [=](GpuTensors& tensors, int samples) -> GpuJob {
    std::vector<Shape> shapes = ragged_shapes(samples, least, most);
    const std::vector<TensorView> in = tensors.noise_batch(dtype, shapes);
    for (Shape& shape : shapes) {
      shape = kernels::kept_shape(shape, axes);
    }
    const std::vector<TensorView> means = tensors.noise_batch(DType::Float32, shapes);
    const std::vector<TensorView> out =
        tensors.allocate_batch(is_extreme(what) ? dtype : DType::Float32, shapes);
    std::vector<kernels::ReduceTask> tasks;
    tasks.reserve(samples);
    for (int sample = 0; sample < samples; ++sample) {
      tasks.push_back({what, in[sample], out[sample], means[sample]});
    }
    return {total_bytes(in) + total_bytes(out) + (takes_mean(what) ? total_bytes(means) : 0),
            [tasks](GpuContext& gpu) { run(gpu, tasks); }};
  };
  return {std::move(name), Workload::Access::Vectorized, prepare};
}

const bool kReduceAdded = add_workloads({
    reduction("Reduce, sum of all, float32", Reduction::Sum, DType::Float32, {0, 1, 2},
              {3, 224, 224}, {3, 224, 224}),
    reduction("Reduce, mean over HW of ragged HWC uint8", Reduction::Mean, DType::UInt8, {0, 1},
              {300, 300, 3}, {500, 500, 3}),
    reduction("Reduce, max over HW of HWC uint8", Reduction::Max, DType::UInt8, {0, 1},
              {224, 224, 4}, {224, 224, 4}),
    reduction("Reduce, std_dev over HW of HWC float32", Reduction::StdDev, DType::Float32, {0, 1},
              {224, 224, 3}, {224, 224, 3}),
    reduction("Reduce, mean over HW of CHW float16", Reduction::Mean, DType::Float16, {1, 2},
              {3, 224, 224}, {3, 224, 224}),
    reduction("Reduce, mean of ragged spectrogram rows", Reduction::Mean, DType::Float32, {1},
              {80, 600}, {80, 1600}),
    reduction("Reduce, mean over the leading axis, ragged", Reduction::Mean, DType::Float32, {0},
              {200, 257}, {500, 257}),
    reduction("Reduce, mean over C of HWC float32", Reduction::Mean, DType::Float32, {2},
              {160, 160, 3}, {160, 160, 3}),
    reduction("Reduce, mean over C of HWC uint8", Reduction::Mean, DType::UInt8, {2}, {224, 224, 3},
              {224, 224, 3}),
});

}  // namespace
}  // namespace stoker::testing
