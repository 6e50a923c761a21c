#include "gpu/pipeline/pipeline_testing.h"
#include "gpu/support/stand_in.h"

namespace stoker::testing {
namespace {

TEST(LargeSamples, APhotographOfTwelveMegapixelsResizesAsOnTheCpu) {
  const Tensor photograph = Tensor::allocate(DType::UInt8, {3000, 4000, 3}, "HWC");
  uint32_t index = 0;
  for (uint8_t& value : photograph.mutable_view().values<uint8_t>()) {
    value = static_cast<uint8_t>(index / 12'000 / 13 + index % 12'000 / 31 + index % 3 * 50);
    ++index;
  }
  const Arguments arguments{{"resize_shorter", 224}};
  expect_close(TensorList({eager("resize", {photograph.to(Device::gpu())}, arguments)}),
               TensorList({eager("resize", {photograph}, arguments)}), {.integer = 1});
}

TEST(LargeSamples, OffsetsPastFourGibibytesAreRight) {
  // Too slow for the stand-in, where a small sample just keeps the test itself honest.
  const int64_t rows = has_stand_in() ? 5 : 36'000;
  constexpr int64_t kColumns = 32'768;
  const auto total = [](const Tensor& tensor) {
    return eager("reductions.sum", {tensor}, {{"dtype", DType::Int64}}).to({}).values<int64_t>()[0];
  };
  const auto row_sums = [](const Tensor& tensor) {
    const Arguments along_rows{{"axes", 1}, {"dtype", DType::Int32}};
    return flat(TensorList({eager("reductions.sum", {tensor}, along_rows)}));
  };
  try {
    // Row r holds r throughout.
    const Tensor column = ramps({rows})[0].alias(0, DType::Int32, {rows, 1}, {}).to(Device::gpu());
    const Tensor ones = eager("ones", {}, {{"shape", kColumns}, {"device", "gpu"}});
    Tensor grid = eager("_arithmetic", {column, ones}, {{"op", "mul"}});
    EXPECT_EQ(total(grid), kColumns * rows * (rows - 1) / 2);

    grid = eager("flip", {grid}, {{"vertical", true}});
    grid = eager("pad", {grid}, {{"pad_width", {0, 0, 1, 2}}, {"mode", "reflect"}});
    grid = eager("transpose", {grid.astype(DType::Float32)}, {{"perm", {1, 0}}});
    grid = eager("transpose", {grid}, {{"perm", {1, 0}}}).astype(DType::Int32);
    std::vector<int32_t> expected(rows);
    for (int64_t row = 0; row < rows; ++row) {
      expected[row] = static_cast<int32_t>((rows - 1 - row) * (kColumns + 3));
    }
    EXPECT_EQ(row_sums(grid), expected);
  } catch (const OutOfMemoryError&) {
    GTEST_SKIP() << "needs 20 GB of device memory";
  }
}

}  // namespace
}  // namespace stoker::testing
