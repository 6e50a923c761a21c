#pragma once

#include <stoker/core/device.h>
#include <stoker/scratchpad/buffer.h>

#include <memory>

namespace stoker {

class GpuEvent;
class MemorySource;

/// A thread-safe cache of buffers. Copies refer to the same pool, and its buffers keep it alive.
/// A buffer is handed out again only after its last owner has let go.
class BufferPool {
 public:
  /// Idle memory that `age` never takes away.
  static constexpr size_t kRetainedBytes = size_t{64} << 20;

  /// Of ordinary host memory.
  BufferPool();
  explicit BufferPool(std::unique_ptr<const MemorySource> source);

  Device device() const;
  /// Whether it caches nothing, and neither should its scratchpads.
  bool is_pass_through() const;

  /// At least `bytes` of uninitialized memory. Throws `OutOfMemoryError`.
  Buffer acquire(size_t bytes) const;

  /// Marks the passing of one batch, and frees stale buffers beyond `kRetainedBytes`. This is what
  /// gives back the memory of one outsized sample.
  void age() const;

  /// Frees idle buffers now, and the others as they come back.
  void stop_caching() const;

  size_t idle_bytes() const;

  /// Says that other streams than its pool's may use `memory`, whose contents are complete after
  /// `ready`. `memory` may be any alias of a pool's buffer. Other memory is left alone.
  static void publish(const std::shared_ptr<const void>& memory,
                      std::shared_ptr<const GpuEvent> ready);
  /// What `publish` was last told, or null.
  static std::shared_ptr<const GpuEvent> ready_event(const std::shared_ptr<const void>& memory);

 private:
  class State;
  struct Loan;

  std::shared_ptr<State> state_;
};

}  // namespace stoker
