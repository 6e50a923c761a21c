#include <stoker/operators/storage/remote/cache_space.h>

#include <stoker/core/hash.h>
#include <stoker/core/process.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace stoker::operators {
namespace {

constexpr int64_t kDiskPageBytes = 4096;
constexpr int64_t kStatBlockBytes = 512;
// A process that is stopped while it has the lock must not stop the others.
constexpr int kCacheLockTries = 500;
constexpr std::chrono::microseconds kCacheLockPause{200};
constexpr std::chrono::seconds kRestFromBusyCache{1};

/// Record locks keep out other processes only.
struct CacheWriters {
  std::mutex mutex;
  std::chrono::steady_clock::time_point resume;
};

/// The file "usage": at least as many bytes as the entries take.
struct CacheUsage {
  int64_t bytes = 0;
  uint64_t check = 0;
};

uint64_t usage_check(int64_t bytes) { return derive_key(bytes, "usage"); }

bool lock_patiently(const CacheFile& file) {
  for (int tries = 0; tries < kCacheLockTries; ++tries) {
    if (file.try_lock()) {
      return true;
    }
    std::this_thread::sleep_for(kCacheLockPause);
  }
  return false;
}

/// Deletes the oldest entries until the rest take at most `goal` bytes, and returns what they take.
int64_t trim_cache(const std::string& folder, int64_t goal) {
  struct Kept {
    std::pair<int64_t, int64_t> used;
    int64_t bytes;
    std::string name;
  };
  std::vector<Kept> entries;
  int64_t total = 0;
  for (std::filesystem::recursive_directory_iterator walk(folder), end; walk != end; ++walk) {
    struct stat status = {};
    if (walk.depth() == 1 && lstat(walk->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                         status.st_blocks * kStatBlockBytes,
                         walk->path().native().substr(folder.size())});
      total += entries.back().bytes;
    }
  }
  std::ranges::sort(entries, {}, &Kept::used);
  for (auto entry = entries.begin(); entry != entries.end() && total > goal; ++entry) {
    std::filesystem::remove(folder + entry->name);
    total -= entry->bytes;
  }
  return total;
}

}  // namespace

CacheFile::CacheFile(const std::string& path, int flags)
    : descriptor_(
          open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR)) {
  if (!is_open() && (flags & O_CREAT) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
}

CacheFile::~CacheFile() {
  if (is_open()) {
    close(descriptor_);
  }
}

bool CacheFile::read(int64_t offset, void* bytes, int64_t count) const {
  return pread(descriptor_, bytes, count, offset) == count;
}

void CacheFile::write(int64_t offset, const void* bytes, int64_t count) const {
  if (const ssize_t written = pwrite(descriptor_, bytes, count, offset); written != count) {
    throw std::system_error(written < 0 ? errno : ENOSPC, std::generic_category());
  }
}

void CacheFile::touch() const { futimens(descriptor_, nullptr); }

bool CacheFile::try_lock() const {
  // Unlike `flock`, this is not inherited by a forked child.
  struct flock whole = {};
  whole.l_type = F_WRLCK;
  if (fcntl(descriptor_, F_SETLK, &whole) == 0) {
    return true;
  }
  if (errno != EAGAIN && errno != EACCES) {
    throw std::system_error(errno, std::generic_category());
  }
  return false;
}

void with_cache_space(const std::string& folder, int64_t budget, int64_t size,
                      FunctionRef<void()> write) {
  size = (size + kDiskPageBytes - 1) / kDiskPageBytes * kDiskPageBytes;
  CacheWriters& writers = per_process<CacheWriters>();
  const std::lock_guard lock(writers.mutex);
  if (size > budget || std::chrono::steady_clock::now() < writers.resume) {
    return;
  }
  std::filesystem::create_directories(folder);
  const CacheFile file(folder + "/usage", O_RDWR | O_CREAT);
  if (!lock_patiently(file)) {
    writers.resume = std::chrono::steady_clock::now() + kRestFromBusyCache;
    return;
  }
  CacheUsage usage;
  if (!file.read(0, &usage, sizeof(usage)) || usage.check != usage_check(usage.bytes) ||
      usage.bytes > budget - size) {
    // Going through the cache is slow, so make room for many more.
    usage.bytes = trim_cache(folder, budget - std::max(size, budget / 8));
  }
  // Counted first, so that being killed in between cannot leave the count too low.
  usage.bytes += size;
  usage.check = usage_check(usage.bytes);
  file.write(0, &usage, sizeof(usage));
  write();
}

}  // namespace stoker::operators
