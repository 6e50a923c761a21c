#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/join.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

using Access = Workload::Access;

/// Copies a view of each input into a dense output.
struct Gather {
  DType from;
  DType to;
  Shape least;
  Shape most;
  std::function<StridedView(const StridedView&)> view = std::identity();

  GpuJob operator()(GpuTensors& tensors, int samples) const {
    std::vector<kernels::CopyTask> tasks;
    std::vector<Shape> shapes;
    int64_t elements = 0;
    for (const TensorView& in : tensors.noise_batch(from, ragged_shapes(samples, least, most))) {
      tasks.push_back({view(in)});
      elements += shapes.emplace_back(tasks.back().in.shape).volume();
    }
    const std::vector<TensorView> out = tensors.allocate_batch(to, shapes);
    for (int sample = 0; sample < samples; ++sample) {
      tasks[sample].out = out[sample];
    }
    const bool is_fill = std::ranges::count(tasks.front().in.strides, 0) > 0;
    return {elements * ((is_fill ? 0 : size_of(from)) + size_of(to)),
            [tasks](GpuContext& gpu) { run(gpu, tasks); }};
  }
};

Gather images(DType from, DType to, decltype(Gather::view) view = std::identity()) {
  return {from, to, {200, 200, 3}, {300, 300, 3}, std::move(view)};
}

/// Leaves the input and the output aligned differently in most samples.
StridedView without_first_row(const StridedView& in) {
  return in.crop({{1, 0, 0}, {in.shape[0] - 1, in.shape[1], in.shape[2]}});
}

StridedView window(const StridedView& in) { return in.crop({{3, 5, 0}, {224, 224, 3}}); }
StridedView mirrored(const StridedView& in) { return in.flip(1); }

StridedView first_element(const StridedView& in) {
  return {in.data, in.dtype, in.shape, Strides::filled(in.shape.rank(), 0)};
}

auto permuted(const Shape& order) {
  return [order](const StridedView& in) {
    StridedView out = in;
    for (int axis = 0; axis < order.rank(); ++axis) {
      out.shape[axis] = in.shape[static_cast<int>(order[axis])];
      out.strides[axis] = in.strides[static_cast<int>(order[axis])];
    }
    return out;
  };
}

/// Joins inputs of `rows` rows, one for each of `widths`.
struct Join {
  DType dtype;
  int64_t rows;
  std::vector<int64_t> widths;

  GpuJob operator()(GpuTensors& tensors, int samples) const {
    const auto parts = std::make_shared<std::vector<std::vector<kernels::JoinInput>>>(samples);
    int64_t total = 0;
    for (const int64_t width : widths) {
      const auto in = tensors.noise_batch(dtype, std::vector(samples, Shape{rows, width}));
      for (int sample = 0; sample < samples; ++sample) {
        (*parts)[sample].push_back({in[sample].data, width * size_of(dtype)});
      }
      total += width;
    }
    const auto out = tensors.allocate_batch(dtype, std::vector(samples, Shape{rows, total}));
    std::vector<kernels::JoinTask> tasks(samples);
    for (int sample = 0; sample < samples; ++sample) {
      tasks[sample] = {(*parts)[sample], rows, out[sample].data};
    }
    return {2 * total_bytes(out), [parts, tasks](GpuContext& gpu) { run(gpu, tasks); }};
  }
};

constexpr DType kByte = DType::UInt8;
constexpr DType kFloat = DType::Float32;

const bool kCopyAdded = add_workloads({
    {"Cast, uint8 to float32, ragged", Access::Vectorized, images(kByte, kFloat)},
    {"Cast, float32 to float16, ragged", Access::Vectorized, images(kFloat, DType::Float16)},
    {"Cast, float32 to uint8, ragged", Access::Vectorized, images(kFloat, kByte)},
    {"Cast, int32 to int64, ragged", Access::Lean, images(DType::Int32, DType::Int64)},
    {"Cast, uint8 to int16, ragged", Access::Lean, images(kByte, DType::Int16)},
    {"Copy, ragged and misaligned", Access::Vectorized, images(kByte, kByte, without_first_row)},
    {"Copy, crop of uint8 HWC to 224x224", Access::Vectorized,
     Gather{kByte, kByte, {256, 256, 3}, {300, 300, 3}, window}},
    {"Copy, fill of float32, ragged", Access::Vectorized, images(kFloat, kFloat, first_element)},
    {"Copy, horizontal flip of uint8 HWC, ragged", Access::Lean, images(kByte, kByte, mirrored)},
    {"Copy, horizontal flip of float32 HWC, ragged", Access::Lean,
     images(kFloat, kFloat, mirrored)},
    {"Join, float32 side by side", Access::Vectorized, Join{kFloat, 128, {301, 403}}},
    {"Join, uint8 RGB and alpha", Access::Lean, Join{kByte, 224 * 224, {3, 1}}},
    {"Transpose, uint8 HWC to CHW, ragged", Access::Lean,
     images(kByte, kByte, permuted({2, 0, 1}))},
    {"Transpose, uint8 CHW to HWC, ragged", Access::Lean,
     Gather{kByte, kByte, {3, 200, 200}, {3, 300, 300}, permuted({1, 2, 0})}},
    {"Transpose, uint8 HWC to WHC, ragged", Access::Any, images(kByte, kByte, permuted({1, 0, 2}))},
    {"Transpose, uint8 HWC to CWH, ragged", Access::Any, images(kByte, kByte, permuted({2, 1, 0}))},
    {"Transpose, float32 matrices, ragged", Access::Lean,
     Gather{kFloat, kFloat, {200, 200}, {400, 400}, permuted({1, 0})}},
});

}  // namespace
}  // namespace stoker::testing
