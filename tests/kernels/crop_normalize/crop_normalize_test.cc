#include <stoker/kernels/crop_normalize/crop_normalize.h>

#include <support/simd_targets.h>
#include <support/strided_tensor.h>

#include <cstring>

namespace stoker::kernels {
namespace {

using testing::for_each_element;
using testing::for_each_simd_target;
using testing::random_strides;
using testing::StridedTensor;

struct Case {
  DType in_dtype = DType::UInt8;
  Strides in_strides;
  Box kept;
  DType out_dtype = DType::Float32;
  Shape out_shape;
  int channel_axis = 0;
  bool has_offsets = false;
};

void write_reference(const CropNormalizeTask& task, const StridedTensor& in) {
  int64_t index = 0;
  for_each_element(task.out.shape, [&](Coordinates at) {
    const ChannelNormalization& channel = task.channels[at[task.channel_axis]];
    bool is_inside = true;
    for (int axis = 0; axis < at.rank(); ++axis) {
      at[axis] -= task.start[axis];
      is_inside = is_inside && at[axis] >= 0 && at[axis] < task.in.shape[axis];
    }
    float value = channel.fill;
    if (is_inside) {
      value = ConstTensorView{in.at(at), task.in.dtype, {}}.get<float>(0);
      value = (value - channel.mean) * channel.factor + channel.offset;
    }
    task.out.set(index++, value);
  });
}

void check(CpuContext& cpu, const Case& test, Rng& rng) {
  const StridedTensor in(test.kept.shape, test.in_strides, size_of(test.in_dtype), rng);
  if (test.in_dtype != DType::UInt8) {
    for_each_element(test.kept.shape, [&](const Coordinates& at) {
      TensorView{in.at(at), test.in_dtype, {}}.set(0, rng.uniform(-100, 300));
    });
  }
  std::vector<ChannelNormalization> channels(test.out_shape[test.channel_axis]);
  const auto draw = [&](double limit) { return static_cast<float>(rng.uniform(-limit, limit)); };
  for (ChannelNormalization& channel : channels) {
    channel = {draw(100), draw(2), test.has_offsets ? draw(10) : -0.0F, draw(100)};
  }

  const int64_t size = size_of(test.out_dtype);
  const StridedTensor out(test.out_shape, dense_strides(test.out_shape, size), size, rng);
  CropNormalizeTask task{in.view(test.in_dtype),
                         {out.origin(), test.out_dtype, test.out_shape},
                         test.kept.start,
                         test.channel_axis,
                         channels};
  const std::vector<std::byte> before = out.snapshot();
  write_reference(task, in);
  const std::vector<std::byte> expected = out.snapshot();
  for_each_simd_target([&] {
    for (const bool bypass_cache : {false, true}) {
      std::memcpy(out.bytes().data(), before.data(), before.size());
      task.bypass_cache = bypass_cache;
      run(cpu, task);
      ASSERT_EQ(std::memcmp(out.bytes().data(), expected.data(), expected.size()), 0)
          << concat(test.in_dtype, " with strides ", test.in_strides, " to ", test.kept, " of ",
                    test.out_dtype, test.out_shape, ", channel axis ", test.channel_axis);
    }
  });
  EXPECT_EQ(cpu.scratchpad().used(), 0U);
}

DType random_dtype(Rng& rng, std::array<DType, 2> common) {
  const auto all = enum_names(DType{});
  return rng.below(3) > 0 ? common[rng.below(2)]
                          : static_cast<DType>(all[rng.below(all.size())].value);
}

TEST(CropNormalize, MatchesAPlainLoopForAnyStridesAndDTypes) {
  CpuContext cpu;
  Rng rng(1, 0);
  const auto below = [&](uint64_t count) { return static_cast<int64_t>(rng.below(count)); };
  for (int trial = 0; trial < 600; ++trial) {
    Case test;
    test.in_dtype = random_dtype(rng, {DType::UInt8, DType::Float32});
    test.out_dtype = random_dtype(rng, {DType::Float16, DType::Float32});
    test.has_offsets = trial % 3 == 0;
    const bool has_margins = trial % 2 == 0;
    for (int64_t rank = 1 + below(4); rank > 0; --rank) {
      const bool is_long = test.out_shape.volume() < 15 && below(2) == 0;
      const int64_t extent = is_long ? below(300) : 1 + below(4);
      const int64_t start = has_margins ? below(2) : 0;
      test.kept.start.push_back(start);
      test.kept.shape.push_back(extent);
      test.out_shape.push_back(start + extent + (has_margins ? below(2) : 0));
    }
    test.channel_axis = static_cast<int>(below(test.out_shape.rank()));
    test.in_strides = random_strides(test.kept.shape, size_of(test.in_dtype), rng);
    check(cpu, test, rng);
  }
}

TEST(CropNormalize, RgbImagesOfOneTileOrSeveral) {
  CpuContext cpu;
  Rng rng(2, 0);
  for (const auto& [height, width] :
       {std::pair{53, 131}, std::pair{2, 5501}, std::pair{5, 64}, std::pair{3, 17}}) {
    for (const int64_t pixel : {3, -3}) {
      const int64_t row = 3 * width + 6;
      const Box planes = Box::whole({3, height, width});
      const Box pixels = Box::whole({height, width, 3});
      const DType u8 = DType::UInt8;
      check(cpu, {u8, {1, row, pixel}, planes, DType::Float32, planes.shape, 0}, rng);
      check(cpu, {u8, {1, row, pixel}, planes, DType::Float16, {4, height, width}, 0}, rng);
      check(cpu, {u8, {row, pixel, 1}, pixels, DType::Int8, pixels.shape, 2}, rng);
      check(cpu, {u8, {row, pixel, 1}, pixels, DType::Float16, {height, width, 4}, 2}, rng);
    }
  }
}

}  // namespace
}  // namespace stoker::kernels
