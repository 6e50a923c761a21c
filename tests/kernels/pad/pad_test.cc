#include <stoker/kernels/pad/pad.h>

#include <support/simd_targets.h>
#include <support/strided_tensor.h>

#include <cstring>

namespace stoker::kernels {
namespace {

using testing::StridedTensor;

/// Folds `index` back into the input one bounce at a time. -1 stands for the fill value.
int64_t source_of(int64_t index, int64_t extent, PadMode mode) {
  while (index < 0 || index >= extent) {
    if (mode == PadMode::Constant) {
      return -1;
    }
    if (mode == PadMode::Edge || extent == 1) {
      return index < 0 ? 0 : extent - 1;
    }
    if (mode == PadMode::Wrap) {
      index += index < 0 ? extent : -extent;
    } else {
      const int64_t repeat = mode == PadMode::Symmetric ? 1 : 0;
      index = index < 0 ? -index - repeat : 2 * (extent - 1) + repeat - index;
    }
  }
  return index;
}

void check_pad(const Shape& shape, Padding padding, DType dtype, bool bypass_cache, Rng& rng) {
  SCOPED_TRACE(
      concat(dtype, shape, padding.before, padding.after, to_string(padding.mode), bypass_cache));
  std::ranges::generate(padding.fill, [&] { return static_cast<std::byte>(rng.next_u32()); });
  const int64_t size = size_of(dtype);
  const Shape padded = padding.padded(shape);
  const StridedTensor in(shape, dense_strides(shape, size), size, rng);
  const StridedTensor out(padded, dense_strides(padded, size), size, rng);
  CpuContext cpu;
  run(cpu,
      PadTask{{in.origin(), dtype, shape}, padding, {out.origin(), dtype, padded}, bypass_cache});

  int64_t wrong = 0;
  testing::for_each_element(padded, [&](const Coordinates& position) {
    Coordinates source = position;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      source[axis] = source_of(position[axis] - padding.before[axis], shape[axis], padding.mode);
    }
    const bool is_fill = std::ranges::count(source, -1) > 0;
    wrong +=
        std::memcmp(out.at(position), is_fill ? padding.fill.data() : in.at(source), size) != 0;
  });
  ASSERT_EQ(wrong, 0);
}

TEST(Pad, RandomShapesMatchAnElementwiseReference) {
  constexpr DType kDTypes[] = {DType::UInt8, DType::Float16, DType::Float32, DType::Int64};
  Rng rng(1, 0);
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(rng.below(bound)); };
  testing::for_each_simd_target([&] {
    for (int trial = 0; trial < 300; ++trial) {
      Shape shape;
      Padding padding{.mode = static_cast<PadMode>(below(5))};
      const int64_t rank = below(5);
      const int64_t long_axis = below(rank + 1);
      for (int axis = 0; axis < rank; ++axis) {
        const int64_t reach = axis == long_axis && rank < 4 ? 400 : 5;
        const bool is_padded = below(3) > 0;
        shape.push_back(below(below(2) == 0 ? reach : 5) + (padding.mode != PadMode::Constant));
        padding.before.push_back(is_padded ? below(reach) : 0);
        padding.after.push_back(is_padded ? below(reach) : 0);
      }
      check_pad(shape, padding, kDTypes[below(4)], below(2) == 0, rng);
    }
  });
}

TEST(Pad, LargeTensorsAreCutAlongAnyAxis) {
  Rng rng(2, 0);
  for (const PadMode mode : {PadMode::Constant, PadMode::Reflect}) {
    check_pad({9001}, {{150'000}, {140'000}, mode}, DType::Int64, true, rng);
    check_pad({2, 140'000}, {{1, 0}, {0, 0}, mode}, DType::Int64, false, rng);
    check_pad({1, 200, 240, 3}, {{0, 3, 2, 0}, {1, 1, 5, 0}, mode}, DType::Int64, true, rng);
  }
}

}  // namespace
}  // namespace stoker::kernels
