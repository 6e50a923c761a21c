#include <stoker/kernels/jpeg/index_cache.h>

#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace stoker::kernels::jpeg {
namespace {

// A node of the table, its bucket, a shared vector, and the allocator's headers.
constexpr size_t kBytesPerFile = 144;

}  // namespace

FileKey FileKey::of(Bytes file) {
  const XXH128_hash_t hash = XXH3_128bits(file.data(), file.size());
  return {.low = hash.low64, .high = hash.high64};
}

IndexCache& IndexCache::of_process() {
  // Never destroyed, since threads may still decode while the process exits.
  static IndexCache* const cache = [] {
    static auto* const made = new IndexCache;
    const auto unlock = [] { made->mutex_.unlock(); };
    pthread_atfork([] { made->mutex_.lock(); }, unlock, unlock);
    return made;
  }();
  return *cache;
}

KnownFile IndexCache::find(const FileKey& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = files_.find(key);
  return found == files_.end() ? nullptr : found->second;
}

void IndexCache::keep(const FileKey& key, Index index) {
  const size_t cost = kBytesPerFile + index.size_bytes();
  const std::scoped_lock lock(mutex_);
  if (cost <= budget_ - used_ && !files_.contains(key)) {
    files_.emplace(key, std::make_shared<std::vector<IndexEntry>>(index.begin(), index.end()));
    used_ += cost;
  }
}

void IndexCache::set_budget(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  budget_ = bytes;
  if (used_ > budget_) {
    files_ = decltype(files_)();
    used_ = 0;
  }
}

size_t IndexCache::budget() const {
  const std::scoped_lock lock(mutex_);
  return budget_;
}

size_t IndexCache::used() const {
  const std::scoped_lock lock(mutex_);
  return used_;
}

}  // namespace stoker::kernels::jpeg
