#include <stoker/core/error.h>
#include <stoker/core/process.h>
#include <stoker/core/rounding.h>
#include <stoker/scratchpad/buffer_pool.h>
#include <stoker/scratchpad/memory_source.h>
#include <stoker/scratchpad/poison.h>

#include <malloc.h>

#include <bit>
#include <functional>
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
  return bytes > SIZE_MAX - step ? bytes : round_up(bytes, step);
}

struct Block {
  Buffer memory;
  size_t capacity = 0;
  int64_t idle_since = 0;
  GpuEventPtr pending_work;
};

}  // namespace

class BufferPool::State {
 public:
  explicit State(std::unique_ptr<const MemorySource> source) : source_(std::move(source)) {}

  /// Makes a GPU's pool one of those that give up their idle memory when any runs out.
  static void enlist(const std::shared_ptr<State>& pool) {
    const std::lock_guard lock(peers().mutex);
    std::erase_if(peers().pools, std::mem_fn(&std::weak_ptr<State>::expired));
    peers().pools.push_back(pool);
  }

  const MemorySource& source() const { return *source_; }

  Block take(size_t bytes) {
    const size_t capacity = size_class(bytes);
    if (std::optional<Block> block = take_idle(capacity)) {
      if (block->pending_work) {
        source_->wait_for(std::exchange(block->pending_work, nullptr));
      }
      return std::move(*block);
    }
    if (!source_->is_pass_through()) {
      try {
        return {source_->allocate(capacity), capacity};
      } catch (const OutOfMemoryError&) {
        make_room();
      }
    }
    return {source_->allocate(bytes), bytes};
  }

  void give_back(Block block, bool was_published) noexcept {
    // In a forked child the mutex may belong to a thread that no longer exists.
    if (process_.is_inherited() || source_->is_pass_through()) {
      return;
    }
    try {
      block.pending_work = source_->pending_work(was_published);
      guard(block, 0);
      const std::lock_guard lock(mutex_);
      if (caching_) {
        block.idle_since = age_;
        idle_bytes_ += block.capacity;
        idle_[block.capacity].push_back(std::move(block));
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): the block is freed instead, which is safe.
    }
  }

  /// Lets AddressSanitizer allow just the first `bytes`.
  void guard(const Block& block, size_t bytes) const {
    if (kAddressSanitizer && source_->is_free_at_once()) {
      poison(block.memory.get(), block.capacity);
      unpoison(block.memory.get(), bytes);
    }
  }

  void age() {
    std::vector<Block> stale;  // Freed after the lock is released.
    const std::lock_guard lock(mutex_);
    ++age_;
    for (auto it = idle_.rbegin(); it != idle_.rend() && idle_bytes_ > kRetainedBytes; ++it) {
      std::vector<Block>& blocks = it->second;
      auto fresh = blocks.begin();
      while (fresh != blocks.end() && age_ - fresh->idle_since > source_->stale_age() &&
             idle_bytes_ > kRetainedBytes) {
        idle_bytes_ -= fresh->capacity;
        stale.push_back(std::move(*fresh++));
      }
      blocks.erase(blocks.begin(), fresh);
    }
  }

  void free_idle(bool keeps_caching) {
    if (process_.is_inherited()) {
      return;
    }
    Shelves freed;  // After the lock is released.
    const std::lock_guard lock(mutex_);
    caching_ &= keeps_caching;
    freed.swap(idle_);
    idle_bytes_ = 0;
  }

  size_t idle_bytes() {
    const std::lock_guard lock(mutex_);
    return idle_bytes_;
  }

  std::unique_lock<std::mutex> lock_unless_inherited() {
    return process_.is_inherited() ? std::unique_lock<std::mutex>() : std::unique_lock(mutex_);
  }

 private:
  /// By capacity, oldest first.
  using Shelves = std::map<size_t, std::vector<Block>>;

  struct Peers {
    std::mutex mutex;
    std::vector<std::weak_ptr<State>> pools;
  };

  static Peers& peers() {
    static auto* const all = new Peers;  // Never destroyed: pipelines may be running at exit.
    return *all;
  }

  void make_room() {
    if (!source_->device().is_gpu()) {
      free_idle(/*keeps_caching=*/true);
      return;
    }
    const std::lock_guard lock(peers().mutex);
    for (const std::weak_ptr<State>& peer : peers().pools) {
      if (const auto pool = peer.lock(); pool && pool->source_->device() == source_->device()) {
        pool->free_idle(/*keeps_caching=*/true);
      }
    }
  }

  /// The most recently used free block that fits without wasting more than half. Failing that, one
  /// of the oldest with pending work, if the source would rather wait than allocate.
  std::optional<Block> take_idle(size_t capacity) {
    if (process_.is_inherited()) {
      return std::nullopt;
    }
    const std::lock_guard lock(mutex_);
    std::vector<Block>* oldest = nullptr;
    int pending = 0;
    for (auto it = idle_.lower_bound(capacity); it != idle_.end() && it->first / 2 <= capacity;
         ++it) {
      std::vector<Block>& blocks = it->second;
      for (size_t index = blocks.size(); index-- > 0; ++pending) {
        GpuEventPtr& work = blocks[index].pending_work;
        if (!work || work->is_done()) {
          work = nullptr;
          return remove(blocks, index);
        }
      }
      if (!blocks.empty() &&
          (oldest == nullptr || blocks.front().idle_since < oldest->front().idle_since)) {
        oldest = &blocks;
      }
    }
    if (oldest != nullptr && source_->prefers_waiting(pending, pending * capacity)) {
      return remove(*oldest, 0);
    }
    return std::nullopt;
  }

  Block remove(std::vector<Block>& blocks, size_t index) {
    Block block = std::move(blocks[index]);
    blocks.erase(blocks.begin() + static_cast<ptrdiff_t>(index));
    idle_bytes_ -= block.capacity;
    return block;
  }

  const std::unique_ptr<const MemorySource> source_;
  ProcessStamp process_;
  std::mutex mutex_;
  Shelves idle_;
  size_t idle_bytes_ = 0;
  int64_t age_ = 0;
  bool caching_ = true;
};

/// The deleter of a buffer, which all of its aliases share.
struct BufferPool::Loan {
  std::shared_ptr<State> pool;
  Block block;
  /// Empty until it is published. Guarded by the pool's mutex.
  std::optional<GpuEventPtr> ready;

  void operator()(std::byte* /*start*/) { pool->give_back(std::move(block), ready.has_value()); }
};

BufferPool::BufferPool() : BufferPool(std::make_unique<MemorySource>()) {}

BufferPool::BufferPool(std::unique_ptr<const MemorySource> source)
    : state_(std::make_shared<State>(std::move(source))) {
  if (device().is_gpu()) {
    State::enlist(state_);
  }
}

Device BufferPool::device() const { return state_->source().device(); }

bool BufferPool::is_pass_through() const { return state_->source().is_pass_through(); }

Buffer BufferPool::acquire(size_t bytes) const {
  Block block = state_->take(bytes);
  state_->guard(block, bytes);
  std::byte* const start = block.memory.get();
  return {start, Loan{state_, std::move(block)}};
}

void BufferPool::age() const { state_->age(); }

void BufferPool::stop_caching() const {
  state_->free_idle(/*keeps_caching=*/false);
#ifdef __GLIBC__
  // Each thread's arena would keep what was freed in it, so that a program that builds pipelines
  // again and again would creep towards the sum of all the arenas' peaks.
  if (state_->source().is_free_at_once()) {
    malloc_trim(0);
  }
#endif
}

size_t BufferPool::idle_bytes() const { return state_->idle_bytes(); }

void BufferPool::publish(const std::shared_ptr<const void>& memory, GpuEventPtr ready) {
  if (Loan* loan = std::get_deleter<Loan>(memory)) {
    const std::unique_lock lock = loan->pool->lock_unless_inherited();
    loan->ready = std::move(ready);
  }
}

GpuEventPtr BufferPool::ready_event(const std::shared_ptr<const void>& memory) {
  const Loan* loan = std::get_deleter<Loan>(memory);
  if (loan == nullptr) {
    return nullptr;
  }
  const std::unique_lock lock = loan->pool->lock_unless_inherited();
  return loan->ready.value_or(nullptr);
}

}  // namespace stoker
