#pragma once

#include <stoker/core/device.h>
#include <stoker/scratchpad/buffer.h>

#include <optional>

namespace stoker {

/// A point in a GPU's queued work. A failure of that work throws `GpuError`.
class GpuEvent {
 public:
  virtual ~GpuEvent() = default;

  virtual bool is_done() const = 0;
  /// Sleeps until it is done.
  virtual void wait() const = 0;
};

/// Null stands for work that is done.
using GpuEventPtr = std::shared_ptr<const GpuEvent>;

/// How many threads run a kernel.
struct LaunchShape {
  int64_t blocks = 0;
  int threads = 0;
  /// Beyond what the kernel declares. With that, it is at most 48 KiB.
  int64_t shared_bytes = 0;
};

/// All that Stoker asks of CUDA, for one device. Any thread may call it, and that thread's current
/// device stays as it was. Failures throw `GpuError`.
class GpuDevice {
 public:
  /// Zero if there is no driver, or this build has no GPU stage.
  static int count();
  /// The index of the calling thread's current device, or 0 if there is none.
  static int current();
  /// Starts CUDA on that device when first called. The error says why there is no such device.
  static GpuDevice& at(int index);
  /// The device whose memory `pointer` is in, if any.
  static std::optional<int> holder_of(const void* pointer);

  virtual Device device() const = 0;
  virtual int multiprocessor_count() const = 0;

  /// These throw `OutOfMemoryError`. Freeing waits for the device, so pools should hold on to them.
  virtual Buffer allocate(size_t bytes) = 0;
  virtual Buffer allocate_pinned(size_t bytes) = 0;

  /// Its work goes ahead of other streams', and never waits for the default stream.
  virtual std::shared_ptr<const GpuStream> make_stream() = 0;

  /// The end of what is queued on `stream` so far.
  virtual GpuEventPtr record(GpuStream stream) = 0;
  /// The end of what is queued so far on every stream, those of other libraries included.
  virtual GpuEventPtr record_all() = 0;
  /// Makes what is queued on `stream` from now on start after `event`.
  virtual void order_after(GpuStream stream, const GpuEventPtr& event) = 0;

  /// Queues a copy between any two of device, pinned and ordinary memory.
  virtual void copy(GpuStream stream, void* to, const void* from, size_t bytes) = 0;
  /// Queues a `__global__` function, given a pointer to each argument.
  virtual void launch(GpuStream stream, const void* kernel, const LaunchShape& shape,
                      void** arguments) = 0;

 protected:
  ~GpuDevice() = default;
};

}  // namespace stoker
