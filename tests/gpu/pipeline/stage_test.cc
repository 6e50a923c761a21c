#include <cuda_runtime_api.h>
#include <stoker/scratchpad/gpu/gpu_device.h>

#include <numeric>
#include <thread>

#include "gpu/pipeline/pipeline_testing.h"
#include "support/errors.h"

namespace stoker::testing {
namespace {

using ::testing::ElementsAre;

TEST(GpuStage, CpuAndGpuOperatorsAlternate) {
  const auto build = [](bool uses_gpu) {
    const auto up = [&](const DataNode& data) { return uses_gpu ? data.gpu() : data; };
    const DataNode x = input("x");
    const DataNode doubled = up(x) * 2;
    const DataNode padded = fn("pad", doubled.cpu() + x);
    const DataNode longest = fn("shapes", up(padded)).cpu();
    const DataNode again = fn("pad", doubled, {{"shape", longest + 1}});
    return Pipeline({again, fn("reductions.sum", up(padded)).cpu(), x, up(x)}, {3, 2});
  };
  Pipeline cpu = build(false);
  Pipeline gpu = build(true);
  for (int batch = 0; batch < 4; ++batch) {
    cpu.feed_input("x", ramps({3, batch, 5}, batch));
    gpu.feed_input("x", ramps({3, batch, 5}, batch));
  }
  for (int batch = 0; batch < 4; ++batch) {
    const std::vector<TensorList> expected = cpu.run();
    const std::vector<TensorList> found = gpu.run();
    for (size_t output = 0; output < found.size(); ++output) {
      EXPECT_EQ(found[output].device().is_gpu(), output == 0 || output == 3);
      expect_close(found[output], expected[output]);
    }
  }
}

TEST(GpuStage, AConstantThatTheUserGetsHasMemoryForEachSample) {
  Pipeline pipeline({fn("constant", {{"value", {7, 8}}, {"device", "gpu"}})}, {3});
  const TensorList batch = pipeline.run()[0];
  EXPECT_TRUE(batch.is_contiguous());
  EXPECT_THAT(flat(batch), ElementsAre(7, 8, 7, 8, 7, 8));
}

TEST(GpuStage, BatchesOfAnySizeFollowEachOther) {
  Pipeline pipeline({fn("copy", input("x")).gpu() + 0}, {2, 2});
  for (const int64_t length : {10, 20'000, 0, 30, 50'000, 50'000, 1}) {
    pipeline.feed_input("x", ramps({length, 7}));
    std::vector<int32_t> expected(length + 7);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(flat(pipeline.run()[0]), expected);
  }
}

TEST(GpuStage, BadDataThatAKernelFindsNamesItsSampleAndSparesTheNextBatch) {
  const std::string line = concat("stage_test.cc:", __LINE__ + 1);
  const DataNode remainder = 100 % input("x").gpu();
  Pipeline pipeline({remainder + 1}, {2});
  pipeline.feed_input("x", ramps({2, 2}, -3));
  pipeline.feed_input("x", ramps({1, 1}, 7));
  EXPECT_THAT([&] { pipeline.run(); }, throws<ArgumentError>(line, "sample 1", "zero"));
  EXPECT_THAT(flat(pipeline.run()[0]), ElementsAre(3, 5));
}

/// A consumer that queues a copy of each batch on its own stream, and never waits for it.
class Consumer {
 public:
  GpuStream stream() const { return *stream_; }

  void take(const TensorList& batch) {
    const Tensor tensor = batch.as_tensor();
    const Tensor kept(gpu_.allocate_pinned(batch.size_bytes()), tensor.dtype(), tensor.shape());
    gpu_.copy(*stream_, kept.memory().get(), tensor.memory().get(), batch.size_bytes());
    kept_.push_back(kept);
  }

  std::vector<int32_t> finish() {
    gpu_.record(*stream_)->wait();
    return flat(TensorList(kept_));
  }

 private:
  GpuDevice& gpu_ = GpuDevice::at(0);
  std::shared_ptr<const GpuStream> stream_ = gpu_.make_stream();
  std::vector<Tensor> kept_;
};

TEST(GpuStage, OutputsAreOrderedOnTheCallersStreamAndMayBeDroppedAtOnce) {
  for (const bool has_kernel : {false, true}) {
    Consumer consumer;
    const DataNode x = input("x").gpu();
    Pipeline pipeline({has_kernel ? x + 0 : x}, {2, 2});
    std::vector<int32_t> expected(20 * 128);
    std::iota(expected.begin(), expected.end(), 0);
    for (int batch = 0; batch < 20; ++batch) {
      pipeline.feed_input("x", ramps({64, 64}, batch * 128));
      consumer.take(pipeline.run(consumer.stream())[0]);
    }
    EXPECT_EQ(consumer.finish(), expected);
  }
}

TEST(GpuStage, HeldOutputsAreNeverOverwrittenAndOutliveThePipeline) {
  std::vector<TensorList> held;
  {
    Pipeline pipeline({input("x").gpu() + 1}, {1, 2});
    for (int batch = 0; batch < 12; ++batch) {
      pipeline.feed_input("x", ramps({2}, batch));
      held.push_back(pipeline.run(GpuStream{})[0]);
    }
    pipeline.feed_input("x", ramps({2}));  // It is closed with work in flight.
  }
  for (int batch = 0; batch < 12; ++batch) {
    EXPECT_THAT(flat(held[batch]), ElementsAre(batch + 1, batch + 2));
  }
}

TEST(GpuStage, TakesDataThatAnotherStreamIsStillWriting) {
  GpuDevice& gpu = GpuDevice::at(0);
  const std::shared_ptr<const GpuStream> producer = gpu.make_stream();
  for (const bool no_copy : {false, true}) {
    for (const char* device : {"gpu", "cpu"}) {
      Pipeline pipeline({input("x", {{"device", device}, {"no_copy", no_copy}}) + 1}, {2});
      const Tensor fed(gpu.allocate(16), DType::Int32, {2, 2}, {}, Device::gpu());
      const Tensor values(gpu.allocate_pinned(16), DType::Int32, {4});
      for (int batch = 0; batch < 3; ++batch) {
        std::ranges::fill(values.mutable_view().values<int32_t>(), batch);
        gpu.copy(*producer, fed.memory().get(), values.memory().get(), 16);
        pipeline.feed_input("x", TensorList::split(fed), *producer);
        EXPECT_EQ(flat(pipeline.run(GpuStream{})[0]), std::vector(4, batch + 1));
      }
    }
  }
}

TEST(GpuStage, OnePipelineFeedsAnother) {
  Pipeline first({input("x").gpu() * 2}, {2});
  Pipeline second({input("x", {{"device", "gpu"}, {"no_copy", true}}) + 1}, {2});
  const std::shared_ptr<const GpuStream> unrelated = GpuDevice::at(0).make_stream();
  for (int batch = 0; batch < 5; ++batch) {
    first.feed_input("x", ramps({1, 1}, batch));
    second.feed_input("x", first.run(*unrelated)[0]);
    EXPECT_THAT(flat(second.run()[0]), ElementsAre(2 * batch + 1, 2 * batch + 3));
  }
}

TEST(GpuStage, HonoursDeviceIdFromAnyThreadAndLeavesTheCurrentDevice) {
  if (GpuDevice::count() < 2) {
    GTEST_SKIP() << "needs two GPUs";
  }
  Pipeline pipeline({input("x").gpu() + 1}, {.batch_size = 1, .device_id = 1});
  std::thread([&] {
    pipeline.feed_input("x", ramps({2}));
    const TensorList batch = pipeline.run()[0];
    EXPECT_EQ(GpuDevice::holder_of(batch[0].memory().get()), 1);
    EXPECT_THAT(flat(batch.to(Device::gpu(0))), ElementsAre(1, 2));
    EXPECT_THAT([&] { pipeline.feed_input("x", batch.to(Device::gpu(0))); },
                throws<ArgumentError>("gpu:0", "gpu:1", "'device_id'"));
    EXPECT_EQ(GpuDevice::current(), 0);
  }).join();
  std::thread([] {
    ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
    Pipeline unnamed({fn("ones", {{"device", "gpu"}})}, {1});
    EXPECT_EQ(unnamed.run()[0].device(), Device::gpu(1));
    EXPECT_THAT(flat(ramps({1}).to(Device::gpu(0))), ElementsAre(0));
    EXPECT_EQ(GpuDevice::current(), 1);
  }).join();
}

}  // namespace
}  // namespace stoker::testing
