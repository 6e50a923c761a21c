#pragma once

#include <stoker/scratchpad/buffer.h>

#include <memory>

namespace stoker {

/// A thread-safe cache of buffers. Copies refer to the same pool, and its buffers keep it alive.
/// A buffer is handed out again only after its last owner has let go.
class BufferPool {
 public:
  /// Idle memory that `age` never takes away.
  static constexpr size_t kRetainedBytes = size_t{64} << 20;
  /// Calls of `age` after which an unused buffer counts as stale.
  static constexpr int64_t kStaleAge = 32;

  BufferPool();

  /// At least `bytes` of uninitialized memory. Throws `OutOfMemoryError`.
  Buffer acquire(size_t bytes) const;

  /// Marks the passing of one batch, and frees stale buffers beyond `kRetainedBytes`. This is what
  /// gives back the memory of one outsized sample.
  void age() const;

  /// Frees idle buffers now, and the others as they come back.
  void stop_caching() const;

  size_t idle_bytes() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace stoker
