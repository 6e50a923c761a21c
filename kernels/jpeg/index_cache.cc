#include <stoker/core/error.h>
#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/kernels/jpeg/index_environment.h>
#include <stoker/kernels/jpeg/lookups.h>
#include <stoker/kernels/jpeg/store/index_store.h>

#include <pthread.h>

#include <cstdlib>

namespace stoker::kernels::jpeg {
namespace {

// A node of the table, its bucket, a shared vector, and the allocator's headers.
constexpr size_t kBytesPerFile = 144;

// No shell sees a setting that comes from a program or from a container's configuration.
std::string with_home_expanded(const std::string& path) {
  if (path != "~" && !path.starts_with("~/")) {
    return path;
  }
  const char* home = std::getenv("HOME");
  require(home != nullptr && *home != '\0', "the JPEG index directory \"", path,
          "\" starts with ~, but HOME is not set; give an absolute path");
  return home + path.substr(1);
}

std::filesystem::path checked_directory(const std::string& given) {
  const std::string path = with_home_expanded(given);
  require(path.find('\0') == std::string::npos, "the JPEG index directory has a NUL in its name");
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  require(!exists(status) || is_directory(status), "the JPEG index directory \"", path,
          "\" is a file; give a directory, which need not exist yet");
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  require(!error, "the JPEG index directory \"", path,
          "\" is relative, and the current one is gone; give an absolute path");
  return absolute;
}

}  // namespace

IndexCache& IndexCache::of_process() {
  // Never destroyed, since threads may still decode while the process exits.
  static IndexCache* const cache = [] {
    static auto* const made = new IndexCache;
    configure_from_environment(*made);
    const auto unlock = [] { made->mutex_.unlock(); };
    pthread_atfork([] { made->mutex_.lock(); }, unlock, unlock);
    std::atexit([] {
      if (const std::shared_ptr<IndexStore> store = made->store()) {
        store->flush();
      }
    });
    return made;
  }();
  return *cache;
}

KnownFile IndexCache::find(const FileKey& key) const {
  KnownFile known;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = files_.find(key); found != files_.end()) {
      known = found->second;
    }
  }
  if (const std::shared_ptr<IndexStore> shared = known ? nullptr : store()) {
    known = shared->find(key);
  }
  Lookups::count(known != nullptr);
  return known;
}

bool IndexCache::keep(const FileKey& key, Index index) {
  KnownFile known = std::make_shared<std::vector<IndexEntry>>(index.begin(), index.end());
  if (const std::shared_ptr<IndexStore> shared = store()) {
    shared->add(key, known);
  }
  const size_t cost = kBytesPerFile + index.size_bytes();
  const std::scoped_lock lock(mutex_);
  if (cost <= budget_ - used_ && files_.emplace(key, std::move(known)).second) {
    used_ += cost;
  }
  return files_.contains(key);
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

size_t IndexCache::file_count() const {
  const std::scoped_lock lock(mutex_);
  return files_.size();
}

void IndexCache::set_directory(const std::string& path) {
  std::shared_ptr<IndexStore> other =
      path.empty() ? nullptr : IndexStore::open(checked_directory(path));
  {
    const std::scoped_lock lock(mutex_);
    store_.swap(other);
  }
  if (other && !other->is_inherited()) {
    other->flush();
  }
}

std::shared_ptr<IndexStore> IndexCache::store() const {
  const std::scoped_lock lock(mutex_);
  if (store_ && store_->is_inherited()) {
    store_ = store_->reopen();
  }
  return store_;
}

}  // namespace stoker::kernels::jpeg
