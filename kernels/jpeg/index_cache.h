#pragma once

#include <stoker/kernels/jpeg/index.h>

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace stoker::kernels::jpeg {

/// Names a file by its content: the 128-bit XXH3 hash of all its bytes.
struct FileKey {
  uint64_t low = 0;
  uint64_t high = 0;

  static FileKey of(Bytes file);

  bool operator==(const FileKey&) const = default;
};

/// What is known of a file that has been read to its end without an error: its index, which is
/// empty if the file is one for libjpeg.
using KnownFile = std::shared_ptr<const std::vector<IndexEntry>>;

/// Keeps indexes in memory until its budget is spent. Nothing is evicted: under shuffling, the file
/// that would make room is as likely to come next as the one that needs it. Thread-safe.
class IndexCache {
 public:
  static constexpr size_t kDefaultBudget = size_t{1} << 30;

  /// The one that all decoders use. A forked child inherits it.
  static IndexCache& of_process();

  /// Null if the file is not there.
  KnownFile find(const FileKey& key) const;

  /// Does nothing if the file is there already, or does not fit.
  void keep(const FileKey& key, Index index);

  /// Forgets everything if more than `bytes` are in use.
  void set_budget(size_t bytes);
  size_t budget() const;
  /// Bytes in use, with the table's own.
  size_t used() const;

 private:
  struct Hash {
    size_t operator()(const FileKey& key) const noexcept { return key.low; }
  };

  mutable std::mutex mutex_;
  std::unordered_map<FileKey, KnownFile, Hash> files_;
  size_t budget_ = kDefaultBudget;
  size_t used_ = 0;
};

}  // namespace stoker::kernels::jpeg
