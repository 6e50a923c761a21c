#include <stoker/kernels/resample/resample.h>

#include <memory>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

/// Tensors whose last axis is the channels, all resized to `extents`.
struct Resize {
  Shape least = {100, 100, 3};
  Shape most = {500, 500, 3};
  Shape extents = {224, 224};
  Interp filter = Interp::Linear;
  DType dtype = DType::UInt8;

  GpuJob operator()(GpuTensors& tensors, int samples) const {
    Shape out_shape = extents;
    out_shape.push_back(least[extents.rank()]);
    const std::vector in = tensors.noise_batch(dtype, ragged_shapes(samples, least, most));
    const std::vector out = tensors.allocate_batch(dtype, std::vector(samples, out_shape));
    const auto resamplings = std::make_shared<std::vector<kernels::Resampling>>();
    resamplings->reserve(samples);
    std::vector<kernels::ResampleTask> tasks;
    for (const TensorView& sample : in) {
      std::vector<kernels::ResampleAxis> axes(extents.rank());
      for (int axis = 0; axis < extents.rank(); ++axis) {
        const int64_t extent = sample.shape[axis];
        axes[axis] = {extent, extents[axis], 0, static_cast<float>(extent), filter};
      }
      const kernels::Resampling& resampling = resamplings->emplace_back(sample.shape, 0, axes);
      const Box box = Box::whole(out_shape);
      tasks.push_back({&resampling, box, StridedView(sample).crop(resampling.input_box(box)),
                       out[tasks.size()]});
    }
    return {total_bytes(in) + total_bytes(out),
            [resamplings, tasks](GpuContext& gpu) { run(gpu, tasks); }};
  }
};

// Tiles read their weights, and the input under the filter's margins again, mostly from cache.
constexpr auto kAny = Workload::Access::Any;

const bool kResampleAdded = add_workloads({
    {"Resize, ragged uint8 images to 224 x 224", kAny, Resize{}},
    {"Resize, ragged uint8 images to 224 x 224, cubic", kAny, Resize{.filter = Interp::Cubic}},
    {"Resize, ragged uint8 images to a sixteenth", kAny,
     Resize{.least = {400, 400, 3}, .most = {600, 600, 3}, .extents = {32, 32}}},
    {"Resize, ragged float32 images to 112 x 112", kAny,
     Resize{.most = {250, 250, 3}, .extents = {112, 112}, .dtype = DType::Float32}},
    {"Resize, ragged float32 volumes to 32 x 32 x 32", kAny,
     Resize{{32, 32, 32, 1}, {64, 64, 64, 1}, {32, 32, 32}, Interp::Linear, DType::Float32}},
});

}  // namespace
}  // namespace stoker::testing
