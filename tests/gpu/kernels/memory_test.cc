#include <gmock/gmock.h>

#include "gpu/support/gpu_tensors.h"
#include "gpu/support/stand_in.h"

namespace stoker::testing {
namespace {

using ::testing::Each;

TEST(GpuScratchpad, ScopesNestAndReuseMemoryInStreamOrder) {
  GpuContext gpu(0, Pooling::Cached);
  const GpuContext::Turn turn(gpu);
  GpuTensors tensors(gpu);
  const std::span<int32_t> outer = gpu.scratchpad().allocate<int32_t>(3);
  std::vector<const int32_t*> inner_places;
  for (int32_t round = 0; round < 3; ++round) {
    const Scratchpad::Scope scope(gpu.scratchpad());
    int32_t* const inner = gpu.scratchpad().allocate<int32_t>(1).data();
    gpu.copy(inner, gpu.upload(std::array{round + 7}), 4);
    gpu.copy(&outer[round], inner, 4);
    inner_places.push_back(inner);
  }
  EXPECT_THAT(inner_places, Each(inner_places[0]));
  const ConstTensorView all{reinterpret_cast<std::byte*>(outer.data()), DType::Int32, {3}};
  EXPECT_THAT(tensors.download(all).values<int32_t>(), ::testing::ElementsAre(7, 8, 9));
}

TEST(GpuStaging, IsNotReusedBeforeItsTransferIsDone) {
  constexpr int kTurns = 40;
  GpuContext gpu(0, Pooling::Cached);
  const Buffer results = gpu.hardware().allocate(4 * kTurns);
  std::vector<int32_t> expected;
  for (int32_t index = 0; index < kTurns; ++index) {
    const GpuContext::Turn turn(gpu);
    // Now and then more than a chunk holds.
    gpu.upload(std::vector<int32_t>(index % 8 == 0 ? 100'000 : 10));
    gpu.copy(results.get() + 4 * index, gpu.upload(std::array{index}), 4);
    expected.push_back(index);
  }
  const GpuContext::Turn turn(gpu);
  GpuTensors tensors(gpu);
  EXPECT_THAT(tensors.download({results.get(), DType::Int32, {kTurns}}).values<int32_t>(),
              ::testing::ElementsAreArray(expected));
}

TEST(DevicePool, LendsABufferAgainAtOnceToItsOwnStream) {
  const GpuContext gpu(0, Pooling::Cached);
  const std::byte* const first = gpu.device_buffers().acquire(1000).get();
  EXPECT_EQ(gpu.device_buffers().acquire(900).get(), first);
}

TEST(DevicePool, TakesBackWhatOtherPoolsHoldIdleBeforeItFails) {
  if (!has_stand_in()) {
    GTEST_SKIP() << "only the stand-in's memory can be limited";
  }
  constexpr size_t kBytes = size_t{64} << 20;
  const GpuContext first(0, Pooling::Cached);
  const GpuContext second(0, Pooling::Cached);
  const int64_t limit = limit_gpu_memory(kBytes * 3 / 2);
  first.device_buffers().acquire(kBytes);
  EXPECT_EQ(first.device_buffers().idle_bytes(), kBytes);
  EXPECT_NO_THROW(second.device_buffers().acquire(kBytes));
  EXPECT_EQ(first.device_buffers().idle_bytes(), 0);
  limit_gpu_memory(limit);
}

}  // namespace
}  // namespace stoker::testing
