#include <stoker/kernels/boxes/encode_boxes.h>
#include <stoker/kernels/boxes/move_boxes.h>

#include <memory>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

GpuJob mirror_boxes(GpuTensors& tensors, int samples) {
  const std::vector<Shape> shapes = ragged_shapes(samples, {1, 4}, {100, 4});
  const std::vector<TensorView> in = tensors.noise_batch(DType::Float32, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(DType::Float32, shapes);
  std::vector<kernels::MoveBoxesTask> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    tasks.push_back({in[sample].values<float>().data(), out[sample].values<float>().data(),
                     shapes[sample][0], true, kernels::AxisMove{-1, 1}});
  }
  return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

GpuJob encode_boxes(GpuTensors& tensors, int samples) {
  constexpr int kAnchors = 8732;
  constexpr int kBoxes = 7;
  std::vector<kernels::CornerBox> anchors;
  anchors.reserve(kAnchors);
  for (int index = 0; index < kAnchors; ++index) {
    const std::div_t cell = std::div(index, 94);
    anchors.push_back({0.9F * cell.rem, 0.9F * cell.quot, cell.rem + 30.0F, cell.quot + 30.0F});
  }
  const auto table = std::make_shared<kernels::AnchorTable>(anchors, kernels::BoxEncoding{});
  const auto boxes = tensors.noise_batch(DType::Float32, std::vector(samples, Shape{kBoxes, 4}));
  const auto labels = tensors.noise_batch(DType::Int32, std::vector(samples, Shape{kBoxes}));
  const auto out = tensors.allocate_batch(DType::Float32, std::vector(samples, Shape{kAnchors, 4}));
  const auto matched = tensors.allocate_batch(DType::Int32, std::vector(samples, Shape{kAnchors}));
  std::vector<kernels::EncodeBoxesTask> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    tasks.push_back({table.get(), reinterpret_cast<const kernels::CornerBox*>(boxes[sample].data),
                     labels[sample].values<int32_t>().data(), kBoxes,
                     reinterpret_cast<kernels::CentredBox*>(out[sample].data),
                     matched[sample].values<int32_t>().data()});
  }
  return {total_bytes(boxes) + total_bytes(out) + total_bytes(matched),
          [table, tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

const bool kBoxesAdded = add_workloads({
    {"Boxes, mirror up to 100", Workload::Access::Any, mirror_boxes},
    {"Boxes, match 7 to 8,732 anchors", Workload::Access::Any, encode_boxes},
});

}  // namespace
}  // namespace stoker::testing
