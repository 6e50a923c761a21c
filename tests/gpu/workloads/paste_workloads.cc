#include <stoker/kernels/paste/erase.h>
#include <stoker/kernels/paste/grid.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

std::vector<Shape> pasted_images(int samples) {
  return ragged_shapes(samples, {200, 200, 3}, {300, 300, 3});
}

GpuJob paste_mosaics(GpuTensors& tensors, int samples) {
  const std::vector<TensorView> in = tensors.noise_batch(DType::UInt8, pasted_images(samples));
  const auto out = tensors.allocate_batch(DType::UInt8, std::vector(samples, Shape{320, 320, 3}));
  std::vector<kernels::PastedLayer> layers;
  for (int sample = 0; sample < samples; ++sample) {
    layers.push_back({{in[0].data, DType::UInt8, out[sample].shape, {0, 0, 0}}, {0, 0, 0}});
    for (int64_t corner = 0; corner < 4; ++corner) {
      const StridedView source = in[(sample + corner) % samples];
      layers.push_back(
          {source.crop({{5, 7, 0}, {190, 190, 3}}), {corner / 2 * 130, corner % 2 * 130, 0}});
    }
  }
  return {2 * total_bytes(out), [layers, out](GpuContext& gpu) {
            std::vector<kernels::LayersTask> tasks;
            tasks.reserve(out.size());
            for (size_t sample = 0; sample < out.size(); ++sample) {
              tasks.push_back({std::span(layers).subspan(5 * sample, 5), out[sample]});
            }
            run(gpu, tasks);
          }};
}

template <kernels::EraseFill kFill>
GpuJob erase_rectangles(GpuTensors& tensors, int samples) {
  static const Box kRegion{{40, 50, 0}, {100, 90, 3}};
  const std::vector<Shape> shapes = pasted_images(samples);
  const std::vector<TensorView> in = tensors.noise_batch(DType::UInt8, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(DType::UInt8, shapes);
  std::vector<kernels::EraseTask> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    const StridedView colour(in[0].data, DType::UInt8, shapes[sample], {0, 0, 1});
    tasks.push_back({in[sample], out[sample], {&kRegion, 1}, kFill, colour});
  }
  return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

GpuJob zero_grids(GpuTensors& tensors, int samples) {
  const auto images = tensors.allocate_batch(DType::UInt8, pasted_images(samples));
  std::vector<kernels::ZeroGridTask> tasks;
  tasks.reserve(samples);
  for (const TensorView& image : images) {
    tasks.push_back({image.data, 1, image.shape[0], image.shape[1], 3,
                     kernels::GridPhase{0, 0.02F, -0.01F}, kernels::GridPhase{0, 0.01F, 0.02F},
                     0.5F});
  }
  return {total_bytes(images) / 4, [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

const bool kPasteAdded = add_workloads({
    {"Paste four overlapping regions, uint8 RGB", Workload::Access::Lean, paste_mosaics},
    {"Paste a colour over a rectangle, ragged uint8 RGB", Workload::Access::Any,
     erase_rectangles<kernels::EraseFill::Values>},
    {"Paste noise over a rectangle, ragged uint8 RGB", Workload::Access::Any,
     erase_rectangles<kernels::EraseFill::Noise>},
    {"Paste a grid of zeros, ragged uint8 RGB", Workload::Access::Any, zero_grids},
});

}  // namespace
}  // namespace stoker::testing
