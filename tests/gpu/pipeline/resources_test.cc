#include <stoker/scratchpad/gpu/gpu_device.h>

#include "gpu/pipeline/pipeline_testing.h"
#include "gpu/support/stand_in.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using emulator::CallCounts;
using ::testing::ElementsAre;

/// Ragged images and their labels go up, and come out resized and normalized.
Pipeline image_pipeline(int batch_size) {
  const DataNode side =
      fn("random.uniform", {{"range", {12, 20}}, {"shape", 2}, {"dtype", DType::Int64}});
  const DataNode shape = fn("cat", {side, fn("constant", {{"value", {int64_t{3}}}})});
  const DataNode noise =
      fn("random.uniform", {{"range", {0, 255}}, {"shape", shape}, {"dtype", DType::UInt8}});
  DataNode images = fn("reshape", noise.gpu(), {{"layout", "HWC"}});
  images = fn("resize", images, {{"resize_shorter", 10}});
  images =
      fn("crop_mirror_normalize", images, {{"crop", {8, 8}}, {"mirror", fn("random.coin_flip")}});
  return {{images * 2 + 1, fn("random.coin_flip").gpu()}, {batch_size, 2, 1}};
}

/// What `batches` cost from building a pipeline to closing it.
CallCounts calls_for(int batch_size, int batches) {
  const CallCounts before = call_counts();
  Pipeline pipeline = image_pipeline(batch_size);
  for (int batch = 0; batch < batches; ++batch) {
    pipeline.run();
  }
  const CallCounts after = call_counts();
  return {.launches = after.launches - before.launches, .uploads = after.uploads - before.uploads};
}

TEST(GpuResources, TheSteadyStateNeitherAllocatesNorStallsTheDevice) {
  Pipeline pipeline = image_pipeline(8);
  const auto run = [&](int batches) {
    for (int batch = 0; batch < batches; ++batch) {
      pipeline.run(GpuStream{});
    }
  };
  // Timing decides when the most buffers are in flight, so a pool may grow late, but not for long.
  bool is_steady = false;
  for (int attempt = 0; attempt < 8 && !is_steady; ++attempt) {
    const int64_t before = system_allocation_count();
    const CallCounts calls = has_stand_in() ? call_counts() : CallCounts{};
    run(30);
    is_steady = system_allocation_count() == before;
    if (has_stand_in()) {
      EXPECT_EQ(call_counts().frees, calls.frees);
      EXPECT_EQ(call_counts().device_synchronizations, calls.device_synchronizations);
      EXPECT_EQ(call_counts().pageable_transfers, calls.pageable_transfers);
    }
  }
  EXPECT_TRUE(is_steady);
}

TEST(GpuResources, LaunchesAndTransfersDoNotGrowWithTheBatch) {
  if (!has_stand_in()) {
    GTEST_SKIP() << "only the stand-in counts";
  }
  // Up to two more batches are made ahead.
  const CallCounts few = calls_for(3, 12);
  const CallCounts many = calls_for(48, 10);
  EXPECT_LE(many.launches, few.launches);
  EXPECT_LE(many.uploads, few.uploads);
}

TEST(GpuResources, AllValuesGoUpInOneTransfer) {
  if (!has_stand_in()) {
    GTEST_SKIP() << "only the stand-in counts";
  }
  const DataNode x = input("x");
  const DataNode ragged = fn("copy", x).gpu();
  const DataNode padded = fn("pad", x).gpu();
  const Arguments on_cpu{{"device", "cpu"}};
  Pipeline pipeline(
      {fn("shapes", ragged, on_cpu), fn("shapes", padded, on_cpu), fn("shapes", x.gpu(), on_cpu)},
      {3});
  const int64_t before = call_counts().uploads;
  for (int batch = 0; batch < 4; ++batch) {
    pipeline.feed_input("x", ramps({100, 3, 50}));
    pipeline.run();
  }
  EXPECT_EQ(call_counts().uploads - before, 4);
}

TEST(GpuResources, KeptLabelsDoNotKeepTheirImages) {
  if (!has_stand_in()) {
    GTEST_SKIP() << "only the stand-in's memory can be limited";
  }
  const DataNode images = fn("zeros", {{"shape", 1 << 20}}).gpu();
  Pipeline pipeline({fn("shapes", images, {{"device", "cpu"}}), fn("ones").gpu()}, {2, 2});
  const int64_t limit = limit_gpu_memory(int64_t{128} << 20);
  std::vector<TensorList> labels;
  EXPECT_NO_THROW(
      for (int batch = 0; batch < 20; ++batch) { labels.push_back(pipeline.run()[1]); });
  limit_gpu_memory(limit);
  EXPECT_THAT(flat(labels.front()), ElementsAre(1, 1));
}

TEST(GpuResources, RunningOutOfMemoryNamesTheOperatorAndSparesTheNextBatch) {
  Pipeline pipeline({fn("zeros", {{"shape", input("length")}, {"device", "gpu"}})}, {4096});
  const auto feed = [&](int64_t samples, int32_t length) {
    pipeline.feed_input("length", TensorList(std::vector(samples, ramps({1}, length)[0])));
  };
  feed(4096, 1 << 30);
  feed(1, 2);
  EXPECT_THAT([&] { pipeline.run(); }, throws<OutOfMemoryError>("zeros (resources_test.cc:",
                                                                "17592186044416 bytes on gpu:0"));
  EXPECT_THAT(flat(pipeline.run()[0]), ElementsAre(0, 0));
}

TEST(GpuResources, ASampleOfTwoBillionElementsIsRefused) {
  const Arguments arguments{{"shape", {65536, 32768}}, {"dtype", DType::UInt8}, {"device", "gpu"}};
  for (const int batch_size : {1, 2}) {
    Pipeline pipeline({fn("zeros", arguments)}, {batch_size});
    EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>("2147483648 elements", "limit"));
  }
}

}  // namespace
}  // namespace stoker::testing
