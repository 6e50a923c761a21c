#include <cuda.h>

#include <latch>
#include <thread>

#include "emulator/runtime_tests/support.h"

namespace stoker::emulator {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

/// Two streams that nothing orders, and two buffers of ones and of twos.
struct Scene {
  TestStream first;
  TestStream second;
  DeviceBytes ones{Bytes(4, 1)};
  DeviceBytes twos{Bytes(4, 2)};
};

void set(const DeviceBytes& buffer, int value, cudaStream_t stream) {
  check(cudaMemsetAsync(buffer.data(), value, buffer.bytes(), stream));
}

template <typename Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, 13000, cudaEnableDefault));
  return reinterpret_cast<Function*>(function);
}

TEST(Ordering, CatchesReadAfterWrite) {
  expect_caught("ordering .read after write.: a download .* a memset", [](bool has_bug) {
    const Scene scene;
    set(scene.ones, 3, scene.first);
    if (!has_bug) {
      follow(scene.second, scene.first);
    }
    EXPECT_THAT(scene.ones.download(scene.second), Each(3));
  });
}

TEST(Ordering, CatchesWriteAfterReadThatHappensToRunInOrder) {
  expect_caught("ordering .write after read.", [](bool has_bug) {
    const Scene scene;
    copy(scene.twos.data(), scene.ones.data(), 4, scene.first);
    if (!has_bug) {
      follow(scene.second, scene.first);
    }
    set(scene.ones, 3, scene.second);
    EXPECT_THAT(scene.twos.download(scene.first), Each(1));
  });
}

TEST(Ordering, CatchesWriteAfterWriteToTheByte) {
  expect_caught("ordering .write after write.* 1 bytes at .* offset 2 ", [](bool has_bug) {
    const Scene scene;
    check(cudaMemsetAsync(scene.ones.data(), 3, has_bug ? 3 : 2, scene.first));
    check(cudaMemsetAsync(scene.ones.data() + 2, 4, 2, scene.second));
    check(cudaDeviceSynchronize());
    EXPECT_THAT(scene.ones.download(), ElementsAre(3, 3, 4, 4));
  });
}

TEST(Ordering, CatchesAnEventThatWasRecordedTooEarly) {
  expect_caught("ordering", [](bool has_bug) {
    const Scene scene;
    const TestEvent event;
    check(cudaEventRecord(event, scene.first));
    set(scene.ones, 3, scene.first);
    if (!has_bug) {
      check(cudaEventRecord(event, scene.first));
    }
    check(cudaEventSynchronize(event));
    EXPECT_THAT(scene.ones.download(scene.second), Each(3));
  });
}

TEST(Ordering, FollowsAChainThroughAnIdleStream) {
  const Scene scene;
  const TestStream middle;
  set(scene.ones, 3, scene.first);
  follow(middle, scene.first);
  follow(scene.second, middle);
  EXPECT_THAT(scene.ones.download(scene.second), Each(3));
}

TEST(Ordering, TheLegacyStreamOrdersOnlyBlockingStreams) {
  expect_caught("ordering", [](bool has_bug) {
    const TestStream stream(has_bug ? cudaStreamNonBlocking : cudaStreamDefault);
    const DeviceBytes buffer(4);
    set(buffer, 1, nullptr);
    set(buffer, 2, stream);
    EXPECT_THAT(buffer.download(cudaStreamLegacy), Each(2));
  });
}

TEST(Ordering, EachThreadHasItsOwnPerThreadStream) {
  expect_caught("ordering", [](bool has_bug) {
    const Scene scene;
    std::thread([&] { set(scene.ones, 3, cudaStreamPerThread); }).join();
    EXPECT_THAT(scene.ones.download(has_bug ? cudaStreamPerThread : cudaStreamLegacy), Each(3));
  });
}

TEST(Ordering, RunsWhatIsLeftAtExit) {
  const auto program = [] {
    const Scene scene;
    set(scene.ones, 3, scene.first);
    set(scene.ones, 4, scene.second);
    std::exit(0);
  };
  EXPECT_DEATH(program(), "write after write");
}

TEST(Ordering, AContextEventCoversEveryStreamOfItsDevice) {
  CUcontext context = nullptr;
  driver_function<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(&context, 0);
  const Scene scene;
  const TestEvent event;
  set(scene.ones, 3, scene.first);
  set(scene.twos, 4, TestStream());
  ASSERT_EQ(driver_function<decltype(cuCtxRecordEvent)>("cuCtxRecordEvent")(context, event), 0);
  check(cudaStreamWaitEvent(scene.second, event, 0));
  EXPECT_THAT(scene.ones.download(scene.second), Each(3));
  EXPECT_THAT(scene.twos.download(scene.second), Each(4));
}

TEST(Ordering, AQuerySaysNoAtFirstAndYesInTheEnd) {
  const Scene scene;
  const TestEvent event;
  EXPECT_EQ(cudaEventQuery(event), cudaSuccess);
  set(scene.ones, 3, scene.first);
  check(cudaEventRecord(event, scene.first));
  EXPECT_EQ(cudaStreamQuery(scene.first), cudaErrorNotReady);
  EXPECT_EQ(cudaEventQuery(event), cudaErrorNotReady);
  while (cudaEventQuery(event) == cudaErrorNotReady) {
  }
  EXPECT_EQ(cudaStreamQuery(scene.first), cudaSuccess);
  EXPECT_THAT(scene.ones.download(scene.second), Each(3));
}

TEST(HostFunction, HoldsUpOnlyItsOwnStream) {
  const Scene scene;
  std::latch gate(1);
  check(cudaLaunchHostFunc(
      scene.first, [](void* latch) { static_cast<std::latch*>(latch)->wait(); }, &gate));
  set(scene.ones, 3, scene.first);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(cudaStreamQuery(scene.first), cudaErrorNotReady);
  }
  EXPECT_THAT(scene.twos.download(scene.second), Each(2));
  gate.count_down();
  EXPECT_THAT(scene.ones.download(scene.first), Each(3));
}

TEST(HostFunction, RunsAfterEarlierWorkEvenIfNothingWaits) {
  const Scene scene;
  const PinnedBytes pinned(4, 0);
  std::latch done(1);
  copy(pinned.data(), scene.twos.data(), 4, scene.first);
  check(cudaLaunchHostFunc(
      scene.first, [](void* latch) { static_cast<std::latch*>(latch)->count_down(); }, &done));
  done.wait();
  EXPECT_EQ(pinned.data()[3], 2);
  check(cudaStreamSynchronize(scene.first));
}

TEST(Threads, UseBothDevicesAtOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([index] {
      check(cudaSetDevice(index % 2));
      const Scene scene;
      const PinnedBytes pinned(4, 0);
      for (int round = 0; round < 50; ++round) {
        std::fill_n(pinned.data(), 4, index + round);
        copy(scene.ones.data(), pinned.data(), 4, scene.first);
        follow(scene.second, scene.first);
        EXPECT_THAT(scene.ones.download(scene.second), Each(index + round));
      }
    });
  }
}

TEST(Threads, APushedContextIsCurrentUntilItIsPopped) {
  const auto current = [] {
    int device = -1;
    check(cudaGetDevice(&device));
    return device;
  };
  CUcontext context = nullptr;
  driver_function<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(&context, 1);
  driver_function<CUresult(CUcontext)>("cuCtxPushCurrent")(context);
  EXPECT_EQ(current(), 1);
  std::thread([&] { EXPECT_EQ(current(), 0); }).join();
  CUcontext popped = nullptr;
  driver_function<CUresult(CUcontext*)>("cuCtxPopCurrent")(&popped);
  EXPECT_EQ(popped, context);
  EXPECT_EQ(current(), 0);
}

}  // namespace
}  // namespace stoker::emulator
