#include <stoker/core/random.h>
#include <stoker/kernels/points/points.h>

#include <support/simd_targets.h>

namespace stoker::kernels {
namespace {

void check_points(Rng& rng, DType dtype, int64_t count, int columns, int rows) {
  SCOPED_TRACE(concat(dtype, Shape{count, columns, rows}));
  CpuContext cpu;
  const TensorView in = cpu.scratchpad().tensor(dtype, {count, columns});
  for (int64_t index = in.size() - 1; index >= 0; --index) {
    in.set(index, rng.uniform(-99, 99));
  }
  TransformPointsTask task{{}, in, cpu.scratchpad().tensor(dtype, {count, rows})};
  const TensorView expected = cpu.scratchpad().tensor(dtype, {count, rows});
  for (int row = 0; row < rows; ++row) {
    task.map.offsets[row] = static_cast<float>(rng.uniform(-9, 9));
    for (float& factor : task.map.factors[row]) {
      factor = static_cast<float>(rng.uniform(-1, 1));
    }
    for (int64_t point = 0; point < count; ++point) {
      float sum = 0;
      for (int column = 0; column < columns; ++column) {
        sum += task.map.factors[row][column] * in.get<float>(point * columns + column);
      }
      expected.set(point * rows + row, sum + task.map.offsets[row]);
    }
  }
  testing::for_each_simd_target([&] {
    std::ranges::fill(task.out.bytes(), std::byte{0xAB});
    run(cpu, task);
    EXPECT_TRUE(std::ranges::equal(task.out.bytes(), expected.bytes()));
  });
}

TEST(TransformPoints, GivesTheBitsOfAPlainLoopOnEveryTarget) {
  Rng rng(1, 0);
  for (int columns = 1; columns <= PointMap::kMaxCoordinates; ++columns) {
    for (int rows = 1; rows <= PointMap::kMaxCoordinates; ++rows) {
      check_points(rng, DType::Float32, static_cast<int64_t>(rng.below(600)), columns, rows);
      check_points(rng, DType::Int16, static_cast<int64_t>(rng.below(40)), columns, rows);
    }
  }
  check_points(rng, DType::Float32, 270'000, 1, 2);
}

}  // namespace
}  // namespace stoker::kernels
