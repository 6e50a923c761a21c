#pragma once

#include <stoker/kernels/gpu/context.h>

namespace stoker::kernels {

/// Where a kernel reports bad elements. Of each task's it keeps the one with the lowest index,
/// along with a value for the message, whatever order the threads run in.
struct FaultLog {
  uint64_t* words = nullptr;
  /// Two for each task, with the low and the high half of the value.
  uint64_t* halves = nullptr;

  /// An element may be reported more than once only with the same code and value.
  __device__ void report(int32_t task, uint32_t index, uint32_t code, uint64_t value) const {
    // The same element wins in all three words, as the key is their upper half.
    const uint64_t key = uint64_t{~index} << 32;
    keep_greater(words + task, key | code);
    keep_greater(halves + 2 * int64_t{task}, key | static_cast<uint32_t>(value));
    keep_greater(halves + 2 * int64_t{task} + 1, key | value >> 32);
  }

 private:
  __device__ static void keep_greater(uint64_t* word, uint64_t value) {
    using Atomic = unsigned long long;
    atomicMax(reinterpret_cast<Atomic*>(word), static_cast<Atomic>(value));
  }
};

/// Calls `launch(FaultLog)`. Once the GPU is done, `raise(task, code, value)` throws a task's
/// error.
template <class Launch, class Raise>
void launch_with_faults(GpuContext& gpu, int64_t tasks, const Launch& launch, Raise raise) {
  const GpuContext::Staged<uint64_t> halves = gpu.stage<uint64_t>(2 * tasks);
  std::ranges::fill(halves.host, 0);
  const Buffer returned = gpu.pinned_buffers().acquire(halves.host.size_bytes());
  uint64_t* words = gpu.fault_words(tasks, [returned, raise](int64_t task, uint64_t word) {
    const uint64_t* half = reinterpret_cast<const uint64_t*>(returned.get()) + 2 * task;
    raise(task, static_cast<uint32_t>(word), half[1] << 32 | static_cast<uint32_t>(half[0]));
  });
  launch(FaultLog{words, halves.device});
  gpu.copy(returned.get(), halves.device, halves.host.size_bytes());
}

}  // namespace stoker::kernels
