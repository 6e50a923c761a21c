#include <stoker/kernels/normalize/normalize.h>
#include <stoker/kernels/reduce/reduce_plan.h>

#include <memory>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

enum class Statistics { OfEachSample, OfTheBatch, Given };

struct Batch {
  std::vector<ConstTensorView> in;
  std::vector<TensorView> out;
  std::vector<kernels::NormalizeTask> tasks;
};

/// To float32, of samples whose shapes are from `least` to `most`.
Workload normalization(std::string name, Statistics statistics, DType dtype, const Shape& axes,
                       const Shape& least, const Shape& most) {
  const auto prepare = [=](GpuTensors& tensors, int samples) -> GpuJob {
    static constexpr float kGiven = 50;
    const std::vector<Shape> shapes = ragged_shapes(samples, least, most);
    const std::vector<TensorView> in = tensors.noise_batch(dtype, shapes);
    const auto batch = std::make_shared<Batch>(
        Batch{{in.begin(), in.end()}, tensors.allocate_batch(DType::Float32, shapes)});
    const int sharing = statistics == Statistics::OfTheBatch ? samples : 1;
    for (int first = 0; first < samples; first += sharing) {
      kernels::NormalizeTask task{std::span(batch->in).subspan(first, sharing),
                                  std::span(batch->out).subspan(first, sharing),
                                  kernels::kept_shape(shapes[first], axes)};
      if (statistics == Statistics::Given) {
        task.mean = task.stddev = ConstTensorView{reinterpret_cast<const std::byte*>(&kGiven),
                                                  DType::Float32, Shape::filled(least.rank(), 1)};
      }
      batch->tasks.push_back(task);
    }
    const int passes = statistics == Statistics::Given ? 1 : 3;
    return {passes * total_bytes(in) + total_bytes(batch->out),
            [batch](GpuContext& gpu) { run(gpu, batch->tasks); }};
  };
  return {std::move(name), Workload::Access::Vectorized, prepare};
}

const bool kNormalizeAdded = add_workloads({
    normalization("Normalize, over HW of HWC uint8", Statistics::OfEachSample, DType::UInt8, {0, 1},
                  {224, 224, 3}, {224, 224, 3}),
    normalization("Normalize, over HW of ragged HWC uint8, batch=True", Statistics::OfTheBatch,
                  DType::UInt8, {0, 1}, {180, 180, 3}, {260, 260, 3}),
    normalization("Normalize, given statistics, ragged HWC uint8", Statistics::Given, DType::UInt8,
                  {0, 1}, {180, 180, 3}, {260, 260, 3}),
    normalization("Normalize, over HW of CHW float32", Statistics::OfEachSample, DType::Float32,
                  {1, 2}, {3, 160, 160}, {3, 160, 160}),
    normalization("Normalize, ragged spectrogram rows", Statistics::OfEachSample, DType::Float32,
                  {1}, {80, 500}, {80, 1100}),
    normalization("Normalize, ragged spectrogram columns", Statistics::OfEachSample, DType::Float32,
                  {0}, {500, 80}, {1100, 80}),
});

}  // namespace
}  // namespace stoker::testing
