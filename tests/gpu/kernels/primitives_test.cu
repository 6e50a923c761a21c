#include <stoker/kernels/gpu/launch.cuh>

#include "gpu/support/gpu_test.h"

namespace stoker::kernels {
namespace {

using Primitives = testing::GpuTest;

__global__ void list_tiles(TileMap map, int32_t* out) {
  const Tile tile = find_tile(map);
  if (threadIdx.x == 0) {
    out[2 * blockIdx.x] = tile.task;
    out[2 * blockIdx.x + 1] = static_cast<int32_t>(tile.index);
  }
}

TEST_F(Primitives, EveryBlockFindsItsTile) {
  for (const int tasks : {1, 2, 31, 32, 33, 1025}) {
    for (const bool is_ragged : {false, true}) {
      std::vector<int64_t> counts;
      std::vector<int32_t> expected;
      for (int task = 0; task < tasks; ++task) {
        counts.push_back(is_ragged ? task * 7 % 4 : 3);
        for (int index = 0; index < counts.back(); ++index) {
          expected.insert(expected.end(), {task, index});
        }
      }
      const TileMap map(gpu, counts);
      const TensorView out = tensors.allocate(DType::Int32, {2 * map.tiles});
      launch(gpu, list_tiles, {map.tiles, kWarpSize}, map, out.values<int32_t>().data());
      const std::span<int32_t> found = tensors.download(out).values<int32_t>();
      EXPECT_EQ(std::vector(found.begin(), found.end()), expected) << tasks << " tasks";
    }
  }
}

TEST(FastDivisor, AgreesWithDivision) {
  for (const uint32_t divisor : {1U, 2U, 3U, 7U, 224U, 65537U, 0x7fffffffU, 0x80000000U}) {
    const FastDivisor fast(divisor);
    const uint32_t top = 0x7fffffffU / divisor * divisor;
    for (const uint32_t dividend : {0U, 1U, divisor - 1, top - 1, top, 0x7fffffffU}) {
      if (dividend <= 0x7fffffffU) {
        EXPECT_EQ(fast.quotient(dividend), dividend / divisor);
      }
    }
  }
}

}  // namespace
}  // namespace stoker::kernels
