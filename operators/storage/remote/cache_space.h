#pragma once

#include <stoker/core/function_ref.h>

#include <cstdint>
#include <string>

namespace stoker::operators {

/// A file of the disk cache, which only its owner may read. A symbolic link is not followed.
class CacheFile {
 public:
  /// Throws `std::system_error` if it fails with `O_CREAT` among the flags.
  CacheFile(const std::string& path, int flags);
  CacheFile(const CacheFile&) = delete;
  CacheFile& operator=(const CacheFile&) = delete;
  ~CacheFile();

  bool is_open() const { return descriptor_ >= 0; }
  /// Whether all of the bytes could be read.
  bool read(int64_t offset, void* bytes, int64_t count) const;
  /// Throws `std::system_error`.
  void write(int64_t offset, const void* bytes, int64_t count) const;
  /// Marks it as just used.
  void touch() const;
  /// Locks out other processes until it is closed. False if one of them has the lock.
  bool try_lock() const;

 private:
  int descriptor_;
};

/// Makes room for `size` more bytes in the cache, by deleting the entries that were used least
/// recently, and calls `write`. One thread of one process does so at a time. It does nothing if the
/// bytes cannot fit, or if another process keeps the cache busy. Throws `std::system_error`.
void with_cache_space(const std::string& folder, int64_t budget, int64_t size,
                      FunctionRef<void()> write);

}  // namespace stoker::operators
