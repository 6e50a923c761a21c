#include <stoker/scratchpad/memory_source.h>
#include <stoker/scratchpad/poison.h>
#include <stoker/scratchpad/scratchpad.h>

#include "support/errors.h"

#include <algorithm>
#include <thread>

namespace stoker {
namespace {

using testing::throws;

constexpr size_t kMiB = size_t{1} << 20;

TEST(Scratchpad, AlignsAllocations) {
  Scratchpad scratchpad;
  for (const size_t alignment : {1, 64, 256, 4096}) {
    scratchpad.allocate_bytes(3);
    const auto address = reinterpret_cast<uintptr_t>(scratchpad.allocate_bytes(5, alignment));
    EXPECT_EQ(address % std::max(alignment, kAlignment), 0U);
  }
  EXPECT_THAT([&] { scratchpad.allocate_bytes(1, 48); }, throws<ArgumentError>("power of two"));
}

TEST(Scratchpad, SiblingScopesReuseTheSpaceAboveTheirParent) {
  Scratchpad scratchpad;
  const Scratchpad::Scope outer(scratchpad);
  scratchpad.tensor(DType::Float32, {16, 4});
  std::byte* first = nullptr;
  {
    const Scratchpad::Scope inner(scratchpad);
    first = scratchpad.allocate_bytes(1024);
  }
  {
    const Scratchpad::Scope inner(scratchpad);
    EXPECT_EQ(scratchpad.allocate_bytes(512), first);
  }
  EXPECT_EQ(scratchpad.used(), 256U);
  EXPECT_EQ(scratchpad.high_water_mark(), 256U + 1024U);
}

TEST(Scratchpad, GrowsWithoutMovingThenStopsAllocating) {
  Scratchpad scratchpad;
  const auto use = [&] {
    const Scratchpad::Scope scope(scratchpad);
    std::vector<std::span<int>> arrays;
    for (int i = 0; i < 10; ++i) {
      arrays.push_back(scratchpad.allocate<int>(200000));
      std::ranges::fill(arrays.back(), i);
    }
    for (int i = 0; i < 10; ++i) {
      EXPECT_EQ(std::ranges::count(arrays[i], i), 200000);
    }
  };
  use();
  use();
  const int64_t allocations = system_allocation_count();
  use();
  EXPECT_EQ(system_allocation_count(), allocations);
}

TEST(Scratchpad, GivesBackTheMemoryOfAnOutsizedSample) {
  const BufferPool pool;
  Scratchpad scratchpad(pool);
  {
    const Scratchpad::Scope scope(scratchpad);
    scratchpad.allocate_bytes(100 * kMiB);
  }
  EXPECT_LE(scratchpad.capacity(), Scratchpad::kRetainedBytes);
  for (int64_t batch = 0; batch < MemorySource().stale_age(); ++batch) {
    pool.age();
  }
  EXPECT_GE(pool.idle_bytes(), 100 * kMiB);
  pool.age();
  EXPECT_EQ(pool.idle_bytes(), 0U);
}

TEST(Scratchpad, RefusesAbsurdSizesAndStaysUsable) {
  Scratchpad scratchpad;
  EXPECT_THAT([&] { scratchpad.allocate<double>(INT64_MAX); }, throws<OutOfMemoryError>("cannot"));
  EXPECT_THAT([&] { scratchpad.allocate<char>(-1); }, throws<OutOfMemoryError>("-1 elements"));
  EXPECT_THAT([&] { scratchpad.allocate<char>(1LL << 50); }, throws<OutOfMemoryError>("bytes"));
  EXPECT_EQ(scratchpad.allocate<char>(10).size(), 10U);
}

#ifdef STOKER_ASAN
TEST(Scratchpad, PoisonsWhatIsNotInUse) {
  Scratchpad scratchpad;
  std::byte* data = nullptr;
  {
    const Scratchpad::Scope scope(scratchpad);
    data = scratchpad.allocate_bytes(64);
    scratchpad.allocate_bytes(64);
    EXPECT_FALSE(__asan_address_is_poisoned(data + 63));
    EXPECT_TRUE(__asan_address_is_poisoned(data + 64));
  }
  EXPECT_TRUE(__asan_address_is_poisoned(data));
}
#endif

TEST(BufferPool, ReusesABufferOnlyAfterItsLastOwner) {
  const BufferPool pool;
  Buffer first = pool.acquire(1000);
  Buffer copy = first;
  std::byte* const address = first.get();
  first.reset();
  const Buffer second = pool.acquire(1000);
  EXPECT_NE(second.get(), address);
  copy.reset();
  EXPECT_EQ(pool.acquire(900).get(), address);
}

TEST(BufferPool, BuffersOutliveThePool) {
  const Buffer buffer = BufferPool().acquire(2 * kMiB);
  std::fill_n(buffer.get(), 2 * kMiB, std::byte{7});
  EXPECT_EQ(std::count(buffer.get(), buffer.get() + 2 * kMiB, std::byte{7}), 2 * kMiB);
}

TEST(BufferPool, KeepsNothingOnceCachingStops) {
  const BufferPool pool;
  Buffer held = pool.acquire(1024);
  pool.acquire(1024);
  EXPECT_EQ(pool.idle_bytes(), 1024U);
  pool.stop_caching();
  held.reset();
  EXPECT_EQ(pool.idle_bytes(), 0U);
}

TEST(BufferPool, NeverGivesOneBufferToTwoThreads) {
  const BufferPool pool;
  std::vector<std::jthread> threads(4);
  for (int id = 0; id < 4; ++id) {
    threads[id] = std::jthread([&, id] {
      for (int i = 0; i < 2000; ++i) {
        const Buffer buffer = pool.acquire(300);
        std::fill_n(buffer.get(), 300, std::byte(id));
        pool.age();
        ASSERT_EQ(std::count(buffer.get(), buffer.get() + 300, std::byte(id)), 300);
      }
    });
  }
}

}  // namespace
}  // namespace stoker
