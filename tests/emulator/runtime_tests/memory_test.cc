#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "emulator/runtime_tests/support.h"

namespace stoker::emulator {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

uint8_t read_byte(const volatile uint8_t* pointer) { return *pointer; }

TEST(Memory, CatchesHostAccess) {
  expect_caught("Host access to .* offset 3 of 8 bytes of memory on device 0", [](bool has_bug) {
    const DeviceBytes device(Bytes(8, 5));
    EXPECT_EQ(has_bug ? read_byte(device.data() + 3) : device.download()[3], 5);
  });
}

TEST(Memory, LeavesOtherSegmentationFaultsToTheEarlierHandler) {
  const auto program = [] {
    std::signal(SIGSEGV, [](int) { std::_Exit(42); });
    const DeviceBytes device(8);
    read_byte(
        static_cast<uint8_t*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
  };
  EXPECT_EXIT(program(), ::testing::ExitedWithCode(42), "^$");
}

TEST(Memory, CatchesACopyOutOfBounds) {
  expect_caught("out-of-bounds access to 5 bytes at .* offset 4 of 8 bytes", [](bool has_bug) {
    const DeviceBytes device(Bytes(8, 1));
    copy(device.data() + 4, Bytes(5, 2).data(), has_bug ? 5 : 4, nullptr);
    EXPECT_THAT(device.download(), ElementsAre(1, 1, 1, 1, 2, 2, 2, 2));
  });
}

TEST(Memory, CatchesUseAfterFree) {
  expect_caught("freed memory on device 0", [](bool has_bug) {
    uint8_t* freed = DeviceBytes(8).data();
    const DeviceBytes next(8);
    check(cudaMemset(has_bug ? freed : next.data(), 7, 8));
    EXPECT_THAT(next.download(), Each(7));
  });
}

TEST(Memory, CatchesASecondFree) {
  expect_caught("Invalid free", [](bool has_bug) {
    uint8_t* freed = DeviceBytes(8).data();
    check(cudaFree(has_bug ? freed : nullptr));
  });
}

TEST(Memory, FollowsUninitializedBytesThroughACopy) {
  expect_caught("uninitialized memory at .* offset 7 of 8", [](bool has_bug) {
    const DeviceBytes source(8);
    const DeviceBytes destination(Bytes(8, 0));
    check(cudaMemset(source.data(), 3, has_bug ? 7 : 8));
    copy(destination.data(), source.data(), 8, nullptr);
    EXPECT_THAT(destination.download(), Each(3));
  });
}

TEST(Memory, CopiesBetweenDevices) {
  const DeviceBytes first(Bytes{1, 2, 3});
  check(cudaSetDevice(1));
  const DeviceBytes second(3);
  copy(second.data(), first.data(), 3, nullptr);
  EXPECT_THAT(second.download(), ElementsAre(1, 2, 3));
  check(cudaSetDevice(0));
}

TEST(Memory, ReachesTheEndOfAHugeAllocation) {
  const DeviceBytes device(size_t{3} << 30);
  uint8_t* last = device.data() + device.bytes() - 1;
  uint8_t value = 0;
  check(cudaMemset(last, 9, 1));
  check(cudaMemcpy(&value, last, 1, cudaMemcpyDeviceToHost));
  EXPECT_EQ(value, 9);
}

TEST(Memory, TellsWhatAPointerIs) {
  check(cudaSetDevice(1));
  const DeviceBytes device(8);
  check(cudaSetDevice(0));
  const PinnedBytes pinned(8, 0);
  cudaPointerAttributes attributes{};

  check(cudaPointerGetAttributes(&attributes, device.data() + 7));
  EXPECT_EQ(attributes.type, cudaMemoryTypeDevice);
  EXPECT_EQ(attributes.device, 1);
  check(cudaPointerGetAttributes(&attributes, pinned.data()));
  EXPECT_EQ(attributes.type, cudaMemoryTypeHost);
  check(cudaPointerGetAttributes(&attributes, &attributes));
  EXPECT_EQ(attributes.type, cudaMemoryTypeUnregistered);
}

TEST(Pinned, CatchesReuseOfASourceButNotOfItsNeighbour) {
  expect_caught("host changed the pinned source .* offset 7 of 16", [](bool has_bug) {
    const TestStream stream;
    const PinnedBytes pinned(16, 1);
    const DeviceBytes device(8);
    copy(device.data(), pinned.data(), 8, stream);
    pinned.data()[has_bug ? 7 : 8] = 2;
    EXPECT_THAT(device.download(stream), Each(1));
    pinned.data()[7] = 2;
  });
}

TEST(Pinned, CatchesAnEarlyReadOfADestination) {
  expect_caught("host used the pinned destination", [](bool has_bug) {
    const TestStream stream;
    const PinnedBytes pinned(8, 0);
    const DeviceBytes device(Bytes(8, 4));
    copy(pinned.data(), device.data(), 8, stream);
    if (!has_bug) {
      check(cudaStreamSynchronize(stream));
    }
    EXPECT_EQ(read_byte(pinned.data()), 4);
  });
}

TEST(Pinned, LeavesTheNeighboursOfADestinationUsable) {
  const size_t size = 3 * getpagesize();
  const TestStream stream;
  const PinnedBytes pinned(size + 2, 1);
  const DeviceBytes device(Bytes(size, 4));
  copy(pinned.data() + 1, device.data(), size, stream);
  EXPECT_EQ(read_byte(pinned.data()), 1);
  EXPECT_EQ(read_byte(pinned.data() + size + 1), 1);
  check(cudaStreamSynchronize(stream));
  EXPECT_THAT(Bytes(pinned.data() + 1, pinned.data() + size + 1), Each(4));
}

TEST(Pinned, LetsAStreamPassDataThroughIt) {
  const TestStream stream;
  // The destination traps if it fills the buffer, and cannot otherwise.
  for (const size_t size : {8, 16}) {
    const PinnedBytes pinned(size, 0);
    const DeviceBytes first(Bytes(8, 4));
    const DeviceBytes second(8);
    copy(pinned.data(), first.data(), 8, stream);
    copy(second.data(), pinned.data(), 8, stream);
    EXPECT_THAT(second.download(stream), Each(4));
  }
}

TEST(Pageable, IsReadAndWrittenBeforeTheCallReturns) {
  const TestStream stream;
  const DeviceBytes device(8);
  Bytes host(8, 1);
  copy(device.data(), host.data(), 8, stream);
  std::ranges::fill(host, 2);
  copy(host.data(), device.data(), 8, stream);
  EXPECT_THAT(host, Each(1));
}

}  // namespace
}  // namespace stoker::emulator
