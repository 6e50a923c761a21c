#include <numeric>

#include "emulator/counters.h"
#include "emulator/runtime_tests/support.h"

namespace stoker::emulator {
namespace {

using ::testing::Each;

constexpr int kThreads = 64;

__global__ void __launch_bounds__(kThreads) add_one(int* out, const int* in, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) {
    out[i] = in[i] + 1;
  }
}

__global__ void reverse(int* values, bool has_barrier) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  if (has_barrier) {
    __syncthreads();
  }
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void set_every_other(int* values, int value) { values[2 * threadIdx.x] = value; }

__device__ int counter = 10;

__global__ void count(int* out) { *out = ++counter; }

std::vector<int> ramp(int size, int first = 0) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(Launch, CatchesAWriteOutOfBounds) {
  expect_caught("add_one.*out.of.bounds", [](bool has_bug) {
    const DeviceArray<int> in(ramp(101));
    const DeviceArray<int> out(100);
    add_one<<<2, kThreads>>>(out.data(), in.data(), has_bug ? 101 : 100);
    EXPECT_EQ(out.download(), ramp(100, 1));
  });
}

TEST(Launch, CatchesAnUninitializedRead) {
  expect_caught("add_one.*thread .9, 0, 0.*never written", [](bool has_bug) {
    const DeviceArray<int> values(10);
    check(cudaMemset(values.data(), 0, values.bytes() - (has_bug ? sizeof(int) : 0)));
    add_one<<<1, kThreads>>>(values.data(), values.data(), 10);
    EXPECT_THAT(values.download(), Each(1));
  });
}

TEST(Launch, CatchesASharedMemoryRace) {
  expect_caught("reverse.*shared", [](bool has_bug) {
    std::vector<int> expected = ramp(kThreads);
    const DeviceArray<int> values(expected);
    reverse<<<1, kThreads, values.bytes()>>>(values.data(), !has_bug);
    std::reverse(expected.begin(), expected.end());
    EXPECT_EQ(values.download(), expected);
  });
}

TEST(Launch, ReachesPinnedButNotPageableMemory) {
  expect_caught("neither device nor pinned", [](bool has_bug) {
    const int pageable = 0;
    const PinnedBytes pinned(sizeof(int), 0);
    const DeviceArray<int> out(1);
    add_one<<<1, 1>>>(out.data(), has_bug ? &pageable : reinterpret_cast<int*>(pinned.data()), 1);
    EXPECT_THAT(out.download(), Each(1));
  });
}

TEST(Launch, CatchesAnotherDevicesMemory) {
  expect_caught("from device 1 to .* on device 0", [](bool has_bug) {
    const DeviceArray<int> values(ramp(4));
    check(cudaSetDevice(has_bug ? 1 : 0));
    add_one<<<1, 4>>>(values.data(), values.data(), 4);
    EXPECT_EQ(values.download(), ramp(4, 1));
  });
}

TEST(Launch, CatchesMissingOrderingButNotInterleavedWrites) {
  expect_caught("write after write.*set_every_other", [](bool has_bug) {
    const TestStream first;
    const TestStream second;
    const DeviceArray<int> values(2 * kThreads);
    set_every_other<<<1, kThreads, 0, first>>>(values.data(), 7);
    set_every_other<<<1, kThreads, 0, second>>>(values.data() + (has_bug ? 0 : 1), 7);
    check(cudaDeviceSynchronize());
    EXPECT_THAT(values.download(), Each(7));
  });
}

TEST(Launch, CatchesAnInputThatIsOverwrittenTooEarly) {
  expect_caught("write after read.*memset.*add_one", [](bool has_bug) {
    const TestStream first;
    const TestStream second;
    const DeviceArray<int> in(ramp(8));
    const DeviceArray<int> out(8);
    add_one<<<1, 8, 0, first>>>(out.data(), in.data(), 8);
    if (!has_bug) {
      follow(second, first);
    }
    check(cudaMemsetAsync(in.data() + 7, 0, 1, second));
    EXPECT_EQ(out.download(first), ramp(8, 1));
  });
}

TEST(Launch, KeepsAVariableBetweenLaunches) {
  const DeviceArray<int> out(2);
  count<<<1, 1>>>(out.data());
  count<<<1, 1>>>(out.data() + 1);
  EXPECT_EQ(out.download(), ramp(2, 11));
}

TEST(Launch, RefusesWhatAGpuWould) {
  const auto launch = [](dim3 grid, dim3 block, size_t shared_bytes,
                         cudaStream_t stream = nullptr) {
    add_one<<<grid, block, shared_bytes, stream>>>(nullptr, nullptr, 0);
    return cudaGetLastError();
  };
  EXPECT_EQ(launch(0, 1, 0), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch({1, 65536}, 1, 0), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(1, {64, 32}, 0), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(1, kThreads + 1, 0), cudaErrorInvalidValue);
  EXPECT_EQ(launch(1, kThreads, 48 << 10), cudaSuccess);
  EXPECT_EQ(launch(1, kThreads, 49 << 10), cudaErrorInvalidValue);
  check(cudaFuncSetAttribute(add_one, cudaFuncAttributeMaxDynamicSharedMemorySize, 49 << 10));
  EXPECT_EQ(launch(1, kThreads, 49 << 10), cudaSuccess);

  check(cudaSetDevice(1));
  const TestStream other;
  check(cudaSetDevice(0));
  EXPECT_EQ(launch(1, 1, 0, other), cudaErrorInvalidResourceHandle);
  check(cudaDeviceSynchronize());
}

TEST(Counters, CountCalls) {
  CallCounts before;
  stoker_emulator_call_counts(&before);
  {
    const PinnedBytes pinned(16, 0);
    const DeviceArray<int> values(4);
    copy(values.data(), pinned.data(), 12, nullptr);
    check(cudaMemset(values.data() + 3, 0, 4));
    add_one<<<1, 4>>>(values.data(), values.data(), 4);
    check(cudaDeviceSynchronize());
    values.download();
  }
  CallCounts after;
  stoker_emulator_call_counts(&after);
  const auto added = [&](int64_t CallCounts::* field) { return after.*field - before.*field; };

  EXPECT_EQ(added(&CallCounts::launches), 1);
  EXPECT_EQ(added(&CallCounts::uploads), 1);
  EXPECT_EQ(added(&CallCounts::uploaded_bytes), 12);
  EXPECT_EQ(added(&CallCounts::downloads), 1);
  EXPECT_EQ(added(&CallCounts::downloaded_bytes), 16);
  EXPECT_EQ(added(&CallCounts::device_copies), 1);
  EXPECT_EQ(added(&CallCounts::pageable_transfers), 1);
  EXPECT_EQ(added(&CallCounts::allocations), 2);
  EXPECT_EQ(added(&CallCounts::frees), 2);
  EXPECT_EQ(added(&CallCounts::device_synchronizations), 1);
  EXPECT_EQ(added(&CallCounts::host_waits), 1);
}

TEST(Counters, ProfileInTheOrderOfLaunching) {
  const TestStream first;
  const TestStream second;
  const DeviceArray<int> dense(ramp(3 * kThreads));
  const DeviceArray<int> strided(2 * kThreads);
  stoker_emulator_start_profiling();
  add_one<<<3, kThreads, 0, first>>>(dense.data(), dense.data(), 3 * kThreads);
  set_every_other<<<1, kThreads, 0, second>>>(strided.data(), 0);
  check(cudaStreamSynchronize(second));
  LaunchProfile profiles[2];
  ASSERT_EQ(stoker_emulator_stop_profiling(profiles, 2), 2);

  EXPECT_EQ(profiles[0].blocks, 3);
  EXPECT_EQ(profiles[0].threads_per_block, kThreads);
  EXPECT_EQ(profiles[0].reads.requested_bytes, dense.bytes());
  EXPECT_EQ(profiles[0].reads.sector_bytes, dense.bytes());
  EXPECT_EQ(profiles[1].reads.requested_bytes, 0);
  EXPECT_EQ(profiles[1].writes.requested_bytes, strided.bytes() / 2);
  EXPECT_EQ(profiles[1].writes.moved_bytes, strided.bytes());
}

}  // namespace
}  // namespace stoker::emulator
