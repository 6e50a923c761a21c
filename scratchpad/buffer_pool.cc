#include <stoker/core/process.h>
#include <stoker/scratchpad/buffer_pool.h>
#include <stoker/scratchpad/poison.h>

#include <bit>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace stoker {
namespace {

/// Rounds up to one of four sizes per power of two, so that ragged samples can share buffers.
size_t size_class(size_t bytes) {
  if (bytes <= 4 * kAlignment) {
    return 4 * kAlignment;
  }
  const size_t step = std::bit_floor(bytes) / 4;
  return bytes > SIZE_MAX - step ? bytes : (bytes + step - 1) / step * step;
}

}  // namespace

class BufferPool::State {
 public:
  struct Block {
    Buffer memory;
    size_t capacity = 0;
    int64_t idle_since = 0;
  };

  /// The most recently used block that fits without wasting more than half, or a new one.
  Block take(size_t capacity) {
    if (!process_.is_inherited()) {
      const std::lock_guard lock(mutex_);
      for (auto it = idle_.lower_bound(capacity); it != idle_.end() && it->first / 2 <= capacity;
           ++it) {
        if (!it->second.empty()) {
          Block block = std::move(it->second.back());
          it->second.pop_back();
          idle_bytes_ -= block.capacity;
          return block;
        }
      }
    }
    return {allocate_buffer(capacity), capacity};
  }

  void give_back(Block block) {
    // In a forked child the mutex may belong to a thread that no longer exists.
    if (process_.is_inherited()) {
      return;
    }
    poison(block.memory.get(), block.capacity);
    const std::lock_guard lock(mutex_);
    if (caching_) {
      block.idle_since = age_;
      idle_bytes_ += block.capacity;
      idle_[block.capacity].push_back(std::move(block));
    }
  }

  void age() {
    std::vector<Block> stale;  // Freed after the lock is released.
    const std::lock_guard lock(mutex_);
    ++age_;
    for (auto it = idle_.rbegin(); it != idle_.rend() && idle_bytes_ > kRetainedBytes; ++it) {
      std::vector<Block>& blocks = it->second;
      auto fresh = blocks.begin();
      while (fresh != blocks.end() && age_ - fresh->idle_since > kStaleAge &&
             idle_bytes_ > kRetainedBytes) {
        idle_bytes_ -= fresh->capacity;
        stale.push_back(std::move(*fresh++));
      }
      blocks.erase(blocks.begin(), fresh);
    }
  }

  void stop_caching() {
    const std::lock_guard lock(mutex_);
    caching_ = false;
    idle_.clear();
    idle_bytes_ = 0;
  }

  size_t idle_bytes() {
    const std::lock_guard lock(mutex_);
    return idle_bytes_;
  }

 private:
  ProcessStamp process_;
  std::mutex mutex_;
  std::map<size_t, std::vector<Block>> idle_;  // By capacity, oldest first.
  size_t idle_bytes_ = 0;
  int64_t age_ = 0;
  bool caching_ = true;
};

BufferPool::BufferPool() : state_(std::make_shared<State>()) {}

Buffer BufferPool::acquire(size_t bytes) const {
  State::Block block = state_->take(size_class(bytes));
  std::byte* const start = block.memory.get();
  poison(start, block.capacity);
  unpoison(start, bytes);
  return {start, [state = state_, block = std::move(block)](std::byte*) mutable {
            state->give_back(std::move(block));
          }};
}

void BufferPool::age() const { state_->age(); }

void BufferPool::stop_caching() const { state_->stop_caching(); }

size_t BufferPool::idle_bytes() const { return state_->idle_bytes(); }

}  // namespace stoker
