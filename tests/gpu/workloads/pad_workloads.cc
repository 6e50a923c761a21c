#include <stoker/kernels/pad/pad.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

using kernels::PadMode;
using Access = Workload::Access;

struct Pad {
  DType dtype;
  Shape least;
  Shape most;
  PadMode mode;
  /// On both sides. Without it, samples grow at their ends to `most`.
  Shape border;

  GpuJob operator()(GpuTensors& tensors, int samples) const {
    const auto in = tensors.noise_batch(dtype, ragged_shapes(samples, least, most));
    std::vector<kernels::PadTask> tasks;
    std::vector<Shape> shapes;
    for (const TensorView& sample : in) {
      kernels::Padding padding{border, border, mode};
      for (int axis = border.rank(); axis < most.rank(); ++axis) {
        padding.before.push_back(0);
        padding.after.push_back(most[axis] - sample.shape[axis]);
      }
      tasks.push_back({sample, padding});
      shapes.push_back(padding.padded(sample.shape));
    }
    const std::vector<TensorView> out = tensors.allocate_batch(dtype, shapes);
    for (int sample = 0; sample < samples; ++sample) {
      tasks[sample].out = out[sample];
    }
    return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
  }
};

const bool kPadAdded = add_workloads({
    {"Pad, uint8 HWC to the largest", Access::Vectorized,
     Pad{DType::UInt8, {250, 250, 3}, {400, 400, 3}, PadMode::Constant}},
    {"Pad, float32 signals to the longest", Access::Vectorized,
     Pad{DType::Float32, {40000}, {80000}, PadMode::Constant}},
    {"Pad, uint8 HWC, reflect by 16, ragged", Access::Vectorized,
     Pad{DType::UInt8, {200, 200, 3}, {300, 300, 3}, PadMode::Reflect, {16, 16, 0}}},
    {"Pad, uint8 CHW, edge by 4, ragged", Access::Vectorized,
     Pad{DType::UInt8, {3, 200, 200}, {3, 300, 300}, PadMode::Edge, {0, 4, 4}}},
    {"Pad, float32 CHW, reflect by 16", Access::Vectorized,
     Pad{DType::Float32, {3, 224, 224}, {3, 224, 224}, PadMode::Reflect, {0, 16, 16}}},
});

}  // namespace
}  // namespace stoker::testing
