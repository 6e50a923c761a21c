#pragma once

#include <stoker/scratchpad/gpu/gpu_device.h>

namespace stoker {

/// Where a `BufferPool` gets one kind of memory, and when it may lend a block again. As it stands,
/// this is ordinary host memory, which is free as soon as it is returned.
class MemorySource {
 public:
  virtual ~MemorySource() = default;

  /// Pinned memory counts as the host's.
  virtual Device device() const { return {}; }
  virtual Buffer allocate(size_t bytes) const { return allocate_buffer(bytes); }

  /// Whether each request goes straight to `allocate`, so that a memory checker sees its bounds.
  virtual bool is_pass_through() const { return false; }
  /// Whether nothing may touch a block from the moment that it is returned.
  virtual bool is_free_at_once() const { return true; }
  /// The calls of `BufferPool::age` after which an unused block counts as stale.
  virtual int64_t stale_age() const { return 32; }

  /// The queued work that may still use a block that has just been returned.
  virtual GpuEventPtr pending_work(bool /*was_published*/) const { return nullptr; }
  /// Whether to take the oldest of so many blocks with pending work, rather than allocate.
  virtual bool prefers_waiting(int /*blocks*/, size_t /*bytes*/) const { return true; }
  /// Keeps a block's next user from overtaking `work`.
  virtual void wait_for(const GpuEventPtr& /*work*/) const {}
};

}  // namespace stoker
