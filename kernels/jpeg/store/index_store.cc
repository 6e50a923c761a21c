#include <stoker/core/warning.h>
#include <stoker/kernels/jpeg/store/index_store.h>
#include <stoker/kernels/jpeg/store/lmdb_writer.h>

#include <pthread.h>

namespace stoker::kernels::jpeg {
namespace {

using namespace std::chrono_literals;

// A batch is written when it is this old, or this large.
constexpr auto kBatchAge = 500ms;
constexpr size_t kBatchCost = size_t{8} << 20;
constexpr size_t kMaxQueueCost = 8 * kBatchCost;
constexpr auto kLockPatience = 10s;

// Keys are random, so each file also rewrites a page of the tree.
size_t cost_of(const KnownFile& known) { return 4096 + Index(*known).size_bytes(); }

}  // namespace

std::shared_ptr<IndexStore> IndexStore::make(const std::filesystem::path& path) {
  // A forked child has neither the thread to join, nor locks that it can trust.
  return {new IndexStore(path), [](IndexStore* store) {
            if (!store->is_inherited()) {
              delete store;
            }
          }};
}

std::shared_ptr<IndexStore> IndexStore::open(const std::filesystem::path& path) {
  lmdb::require_library();
  std::shared_ptr<IndexStore> store = make(path);
  try {
    store->directory_.check_format();
  } catch (const std::exception& error) {
    store->is_writable_ = store->is_readable_ = false;
    store->warn_once("cannot be used", error.what(),
                     "It is left untouched, and indexes stay in memory; choose another directory");
  }
  return store;
}

std::shared_ptr<IndexStore> IndexStore::reopen() const {
  std::shared_ptr<IndexStore> store = make(path());
  store->is_readable_ = is_readable_;
  store->is_writable_ = is_writable_.load();
  store->has_warned_ = has_warned_.load();
  return store;
}

IndexStore::~IndexStore() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_one();
  if (writer_.joinable()) {
    writer_.join();
  }
}

template <class Read>
auto IndexStore::read_or_warn(const Read& read) -> decltype(read()) {
  try {
    if (is_readable_) {
      return read();
    }
  } catch (const DataError& error) {
    warn_of_damage(error.what());
  } catch (const std::exception& error) {
    warn_once("cannot be read", error.what(), "Decoding goes on, more slowly");
  }
  return {};
}

KnownFile IndexStore::find(const FileKey& key) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto queued = queue_.find(key); queued != queue_.end()) {
      return queued->second;
    }
  }
  return read_or_warn([&] { return directory_.find(key); });
}

IndexDirectory::Size IndexStore::size() {
  return read_or_warn([&] { return directory_.size(); });
}

void IndexStore::add(const FileKey& key, KnownFile known, bool may_wait) {
  std::unique_lock lock(mutex_);
  while (may_wait && queue_cost_ >= kMaxQueueCost) {
    lock.unlock();
    flush();
    lock.lock();
  }
  if (is_writable_ && !writer_.joinable()) {
    try {
      writer_ = std::thread([this] { write_in_background(); });
    } catch (const std::system_error& error) {
      is_writable_ = false;
      warn_once("has no thread to write it", error.what(), "New indexes stay in memory");
    }
  }
  if (!is_writable_ || queue_cost_ >= kMaxQueueCost) {
    ++lost_count_;
    return;
  }
  const size_t cost = cost_of(known);
  if (queue_.emplace(key, std::move(known)).second) {
    queue_cost_ += cost;
    if (queue_.size() == 1 || queue_cost_ >= kBatchCost) {
      changed_.notify_one();
    }
  }
}

void IndexStore::flush() {
  const std::scoped_lock flushing(flush_mutex_);
  std::unique_lock lock(mutex_);
  const KnownFiles batch = queue_;
  lock.unlock();
  if (!batch.empty() && !write(batch)) {
    lost_count_ += std::ssize(batch);
  }
  lock.lock();
  for (const auto& [key, known] : batch) {
    queue_.erase(key);
    queue_cost_ -= cost_of(known);
  }
}

void IndexStore::write_in_background() {
  pthread_setname_np(pthread_self(), "stoker-index");
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closing_ || !queue_.empty(); });
    changed_.wait_for(lock, kBatchAge, [&] { return is_closing_ || queue_cost_ >= kBatchCost; });
    is_last = is_closing_;
    lock.unlock();
    try {
      flush();
    } catch (const std::bad_alloc&) {
      std::this_thread::sleep_for(kBatchAge);
    }
  }
}

bool IndexStore::write(const KnownFiles& files) {
  try {
    if (is_writable_) {
      if (const std::optional<std::string> damage = directory_.write(files, kLockPatience)) {
        warn_of_damage(*damage);
      }
      return true;
    }
  } catch (const IndexDirectory::Busy& error) {
    warn_once("is locked", error.what(), "Some indexes will have to be made again");
  } catch (const std::exception& error) {
    // For good, so as not to take back every byte that is freed on a full disk.
    is_writable_ = false;
    warn_once("cannot be written", error.what(),
              "It is still read, but new indexes stay in memory; check its permissions and space");
  }
  return false;
}

void IndexStore::warn_once(std::string_view state, std::string_view cause,
                           std::string_view outcome) {
  if (!has_warned_.exchange(true)) {
    warn({concat("the JPEG index directory \"", path().native(), "\" ", state, ": ", cause, ". ",
                 outcome)});
  }
}

void IndexStore::warn_of_damage(std::string_view cause) {
  warn_once("is damaged", cause, "Images are not affected, and what is lost will be indexed again");
}

}  // namespace stoker::kernels::jpeg
