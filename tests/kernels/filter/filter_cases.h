#pragma once

#include <stoker/core/random.h>
#include <stoker/kernels/filter/correlate.h>
#include <stoker/kernels/filter/separable.h>

namespace stoker::testing {

/// Seeded filter tasks on the host, of all sizes around those of vectors and tiles. Their values
/// are small multiples of a half, so that sums are exact in any order.
class FilterCases {
 public:
  kernels::CorrelateTask correlation() {
    kernels::CorrelateTask task{.in = input(), .fill = 7};
    task.out = output(task.in);
    task.border = static_cast<kernels::PadMode>(rng_.below(5));
    for (int axis = 0; axis < 3; ++axis) {
      task.window[axis] = up_to(axis == 0 ? 2 : 6);
      task.anchor[axis] = up_to(task.window[axis]) - 1;
    }
    task.weights = halves<float>(task.window[0] * task.window[1] * task.window[2]).data();
    return task;
  }

  kernels::SeparableFilterTask separable() {
    kernels::SeparableFilterTask task{.in = input(), .term_count = static_cast<int>(up_to(3))};
    task.out = output(task.in);
    for (int term = 0; term < task.term_count; ++term) {
      for (int axis = rng_.below(2) == 0 ? 0 : 1; axis < 3; ++axis) {
        const int64_t size = 2 * up_to(axis == 2 && rng_.below(4) == 0 ? 30 : 4) - 1;
        task.terms[term][axis] =
            kernels::fit_window(halves<double>(size), task.in.extents[axis], memory_);
      }
    }
    return task;
  }

  template <class Byte>
  static BasicTensorView<Byte> flat(const kernels::BasicPlanes<Byte>& planes) {
    return {planes.data, planes.dtype, {planes.size()}};
  }

 private:
  int64_t up_to(int64_t most) { return 1 + static_cast<int64_t>(rng_.below(most)); }

  DType any_dtype() {
    constexpr std::array kDTypes = {DType::UInt8, DType::Float32, DType::Int16};
    return kDTypes[rng_.below(kDTypes.size())];
  }

  template <class T>
  std::span<T> halves(int64_t count) {
    const std::span<T> values = memory_.allocate<T>(count);
    std::ranges::generate(values, [&] { return static_cast<T>(up_to(4) - 2) / 2; });
    return values;
  }

  kernels::ConstPlanes input() {
    constexpr kernels::PerAxis<int64_t> kLargest[] = {{4, 5, 6}, {1, 40, 30}, {1, 6, 300}};
    const auto [depth, height, width] = kLargest[rng_.below(3)];
    kernels::ConstPlanes in{
        nullptr, any_dtype(), up_to(2), {up_to(depth), up_to(height), up_to(width)}, up_to(4)};
    const TensorView values = memory_.tensor(in.dtype, {in.size()});
    for (int64_t index = 0; index < in.size(); ++index) {
      values.set(index, up_to(40));
    }
    in.data = values.data;
    return in;
  }

  kernels::Planes output(const kernels::ConstPlanes& in) {
    const TensorView values = memory_.tensor(any_dtype(), {in.size()});
    return {values.data, values.dtype, in.count, in.extents, in.channels};
  }

  Rng rng_{1, 2};
  Scratchpad memory_;
};

}  // namespace stoker::testing
