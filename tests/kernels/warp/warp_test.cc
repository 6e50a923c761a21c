#include <stoker/core/random.h>
#include <stoker/kernels/warp/pixel_taps.h>

#include <support/simd_targets.h>

namespace stoker::kernels {
namespace {

/// Compares every element with what `PixelTaps` defines. With `step` 0, rows stay rows.
void check_warp(Rng& rng, DType in_dtype, DType out_dtype, const Shape& in_shape,
                const Shape& out_extents, double step) {
  WarpMap::Matrix matrix{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const double spread = column == 2 ? step : 0.3;
      matrix[row][column] = (row == column ? 1 : 0) + spread * rng.uniform(-1, 1);
    }
    matrix[row][3] = rng.uniform(-4, 4);
  }
  Shape out_shape = out_extents;
  if (out_shape.rank() == 2) {
    out_shape.insert(0, 1);
  }
  out_shape.push_back(in_shape[3]);
  CpuContext cpu;
  const TensorView in = cpu.scratchpad().tensor(in_dtype, in_shape);
  for (int64_t index = in.size() - 1; index >= 0; --index) {
    in.set(index, rng.uniform(0, 255));
  }
  const WarpTask task{WarpMap::make(matrix, out_extents, rng.below(4) > 0), in,
                      cpu.scratchpad().tensor(out_dtype, out_shape), rng.below(2) == 0, 77};
  SCOPED_TRACE(concat(in_dtype, in_shape, out_dtype, out_shape, task.map.is_linear, task.has_fill));

  const TensorView expected = cpu.scratchpad().tensor(out_dtype, out_shape);
  const WarpSource source(task);
  for (int64_t index = expected.size() - 1; index >= 0; --index) {
    const int64_t pixel = index / out_shape[3];
    const int64_t row = pixel / out_shape[2];
    const PixelTaps taps(task.map, source, row / out_shape[1], row % out_shape[1],
                         pixel % out_shape[2]);
    const auto load = [&](const std::byte* at) {
      return ConstTensorView{at, in_dtype}.get<float>(index % out_shape[3]);
    };
    expected.set(index, taps.is_outside() ? 77 : taps.value(load));
  }
  testing::for_each_simd_target([&] {
    std::ranges::fill(task.out.bytes(), std::byte{0xAB});
    run(cpu, task);
    EXPECT_TRUE(std::ranges::equal(task.out.bytes(), expected.bytes()));
  });
}

TEST(Warp, GivesTheDefinedBitsOnEveryTarget) {
  constexpr std::pair<DType, DType> kDtypes[] = {{DType::UInt8, DType::UInt8},
                                                 {DType::Float32, DType::Float32},
                                                 {DType::UInt8, DType::Float16},
                                                 {DType::Int64, DType::Int64}};
  Rng rng(1, 0);
  const auto extent = [&](int most) { return static_cast<int64_t>(1 + rng.below(most)); };
  for (const auto& [in, out] : kDtypes) {
    for (int64_t channels = 1; channels <= 5; ++channels) {
      for (const double step : {0.0, 0.0, 0.2, 0.2, 2.0, 2.0}) {
        check_warp(rng, in, out, {1, extent(20), extent(50), channels}, {extent(9), extent(50)},
                   step);
        check_warp(rng, in, out, {extent(6), extent(9), extent(30), channels},
                   {extent(4), extent(4), extent(30)}, step);
      }
    }
  }
}

TEST(Warp, GivesThemForLongRowsLargeInputsAndSparseOutputs) {
  Rng rng(2, 0);
  check_warp(rng, DType::UInt8, DType::UInt8, {1, 6, 700, 3}, {5, 720}, 0);
  check_warp(rng, DType::UInt8, DType::UInt8, {1, 20, 700, 3}, {5, 720}, 0.02);
  check_warp(rng, DType::Float32, DType::Float32, {1, 260, 300, 4}, {260, 270}, 0.2);
  check_warp(rng, DType::Float32, DType::Float32, {1, 2, 2, 1100}, {3, 3}, 0.2);
  for (int draw = 0; draw < 8; ++draw) {
    check_warp(rng, DType::UInt8, DType::UInt8, {1, 200, 200, 1}, {2, 4}, 60);
  }
}

}  // namespace
}  // namespace stoker::kernels
