#include <stoker/core/random.h>
#include <stoker/kernels/crop_normalize/crop_normalize.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

constexpr kernels::ChannelNormalization kChannels[] = {
    {124, 0.017F}, {116, 0.018F}, {104, 0.017F}, {}};

/// uint8 RGB images, of which every other is mirrored.
struct Images {
  Shape least = {224, 224, 3};
  Shape most = least;
  /// The side of a window at a random place, or zero for the whole image.
  int64_t crop = 224;
  DType dtype = DType::Float16;
  bool is_planar = true;
  int64_t out_channels = 3;

  GpuJob operator()(GpuTensors& tensors, int samples) const {
    Rng rng(2, 0);
    std::vector<kernels::CropNormalizeTask> tasks;
    std::vector<Shape> out_shapes;
    const int channel_axis = is_planar ? 0 : 2;
    int64_t read_bytes = 0;
    for (const TensorView& image :
         tensors.noise_batch(DType::UInt8, ragged_shapes(samples, least, most))) {
      Box window = Box::whole(image.shape);
      for (int axis = 0; axis < 2 && crop > 0; ++axis) {
        window.start[axis] = static_cast<int64_t>(rng.below(image.shape[axis] - crop + 1));
        window.shape[axis] = crop;
      }
      StridedView in = StridedView(image).crop(window);
      in = tasks.size() % 2 == 0 ? in : in.flip(1);
      if (is_planar) {
        in.shape = {3, in.shape[0], in.shape[1]};
        in.strides = {1, in.strides[0], in.strides[1]};
      }
      tasks.push_back({in, {}, {0, 0, 0}, channel_axis, std::span(kChannels).first(out_channels)});
      out_shapes.push_back(in.shape);
      out_shapes.back()[channel_axis] = out_channels;
      read_bytes += in.shape.volume();
    }
    const std::vector<TensorView> out = tensors.allocate_batch(dtype, out_shapes);
    for (int sample = 0; sample < samples; ++sample) {
      tasks[sample].out = out[sample];
    }
    return {read_bytes + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
  }
};

constexpr auto kVectorized = Workload::Access::Vectorized;

const bool kCropNormalizeAdded = add_workloads({
    {"Crop and normalize, 224 x 224 to CHW float16", kVectorized, Images{}},
    {"Crop and normalize, 224 x 224 to CHW float32", kVectorized, Images{.dtype = DType::Float32}},
    {"Crop and normalize, 224 x 224 to HWC float16, 4 channels", kVectorized,
     Images{.is_planar = false, .out_channels = 4}},
    {"Crop and normalize, windows of ragged images to CHW float16", kVectorized,
     Images{.least = {256, 256, 3}, .most = {400, 500, 3}}},
    {"Crop and normalize, windows of ragged images to HWC float32", kVectorized,
     Images{.least = {256, 256, 3},
            .most = {400, 500, 3},
            .dtype = DType::Float32,
            .is_planar = false}},
    {"Crop and normalize, whole ragged images to CHW float16", kVectorized,
     Images{.least = {100, 100, 3}, .most = {400, 400, 3}, .crop = 0}},
});

}  // namespace
}  // namespace stoker::testing
