#pragma once

#include <stoker/scratchpad/gpu/gpu_device.h>
#include <stoker/scratchpad/gpu/gpu_pools.h>
#include <stoker/scratchpad/scratchpad.h>

#include <algorithm>
#include <functional>
#include <mutex>

namespace stoker {

/// Words that a kernel sets to report bad data, on their way back to the host.
struct GpuFaults {
  /// Throws the error for a task whose word is not zero.
  using Raise = std::function<void(int64_t task, uint64_t word)>;

  /// Pinned, and valid once the work queued so far is done.
  Buffer memory;
  int64_t count = 0;
  Raise raise;

  std::span<const uint64_t> words() const {
    return {reinterpret_cast<const uint64_t*>(memory.get()), static_cast<size_t>(count)};
  }

  /// Raises the error of the first task that reported one.
  void check() const;
};

/// What a GPU kernel may use besides its arguments: one stream, and memory in that stream's order.
/// Nothing here waits for the GPU, and in the steady state nothing allocates from CUDA.
class GpuContext {
 public:
  /// One thread's exclusive use of the context. Staged memory and the scratchpads last no longer.
  class Turn {
   public:
    explicit Turn(GpuContext& gpu);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    GpuContext& gpu_;
    std::lock_guard<std::mutex> lock_;
    Scratchpad::Scope device_scope_;
    Scratchpad::Scope host_scope_;
  };

  /// An array to be filled on the host before the next launch, and where kernels will find it.
  template <class T>
  struct Staged {
    std::span<T> host;
    T* device;
  };

  /// Throws `GpuError` if there is no such device.
  explicit GpuContext(int device_index, Pooling pooling = default_gpu_pooling());

  // These may be used at any time, from any thread.
  GpuDevice& hardware() const { return hardware_; }
  Device device() const { return hardware_.device(); }
  GpuStream stream() const { return *stream_; }
  const BufferPool& device_buffers() const { return device_buffers_; }
  const BufferPool& pinned_buffers() const { return pinned_buffers_; }
  /// As `BufferPool::age` and `stop_caching`, for all of its pools.
  void age() const;
  void stop_caching() const;

  // The rest needs a `Turn`.

  /// Device memory. A scope may end as soon as the kernels that use its memory are launched, since
  /// whatever reuses it runs after them.
  Scratchpad& scratchpad() { return scratchpad_; }
  /// Ordinary host memory, for planning a launch.
  Scratchpad& host_scratchpad() { return host_scratchpad_; }

  /// Pinned memory that is mirrored on the device, aligned to 16 bytes. All that was staged since
  /// the last launch goes up in one transfer, just before the next.
  template <class T>
  Staged<T> stage(int64_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kStagingAlignment);
    const Staged<std::byte> bytes = stage_bytes(count * sizeof(T));
    return {{reinterpret_cast<T*>(bytes.host.data()), static_cast<size_t>(count)},
            reinterpret_cast<T*>(bytes.device)};
  }

  /// Stages a copy of a contiguous range, and returns its place on the device.
  template <class Range>
  const auto* upload(const Range& values) {
    const auto staged = stage<std::ranges::range_value_t<Range>>(std::ssize(values));
    std::ranges::copy(values, staged.host.begin());
    return staged.device;
  }

  /// Queues a `__global__` function, unless `shape` has no blocks. See also `launch.cuh`.
  void launch(const void* kernel, const LaunchShape& shape, void** arguments);

  /// Queues a copy between any two of device and pinned memory.
  void copy(void* to, const void* from, size_t bytes);

  /// One zeroed word on the device for each task of a launch, in which the kernel reports bad data.
  /// Asking for them makes the batch wait for the GPU, so do so only if it can go wrong.
  uint64_t* fault_words(int64_t tasks, GpuFaults::Raise raise);
  /// Queues the download of the words asked for since the last call.
  std::vector<GpuFaults> take_faults();

  /// The end of what is queued so far.
  GpuEventPtr record() const { return hardware_.record(*stream_); }
  /// Makes what is queued from now on start after `event`.
  void order_after(const GpuEventPtr& event) const { hardware_.order_after(*stream_, event); }
  /// Waits for what is queued. For cleaning up after an error, so it reports none itself.
  void drain() const noexcept;

 private:
  static constexpr size_t kStagingAlignment = 16;

  struct StagingChunk {
    Buffer pinned;
    Buffer device;
    size_t size = 0;
    size_t used = 0;
    size_t sent = 0;
  };

  Staged<std::byte> stage_bytes(size_t bytes);
  void send_staged();
  void end_turn();

  GpuDevice& hardware_;
  std::shared_ptr<const GpuStream> stream_;
  BufferPool device_buffers_;
  BufferPool pinned_buffers_;
  /// Apart from the tensors', which would be lent for long and make it allocate again.
  BufferPool scratch_buffers_;

  std::mutex mutex_;
  Scratchpad scratchpad_;
  Scratchpad host_scratchpad_;
  std::vector<StagingChunk> staging_;
  size_t staging_chunk_bytes_;
  std::vector<std::pair<const uint64_t*, GpuFaults>> faults_;
};

}  // namespace stoker
