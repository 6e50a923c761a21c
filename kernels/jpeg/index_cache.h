#pragma once

#include <stoker/kernels/jpeg/known_file.h>

#include <mutex>
#include <string>

namespace stoker::kernels::jpeg {

class IndexStore;

/// Keeps indexes in memory until its budget is spent, and in a directory if it has one. Nothing is
/// evicted: under shuffling, the file that would make room is as likely to come next as the one
/// that needs it. Thread-safe.
class IndexCache {
 public:
  static constexpr size_t kDefaultBudget = size_t{1} << 30;

  /// The one that all decoders use. The first call sets it up from the environment. A forked child
  /// inherits it, and its directory is brought up to date at exit.
  static IndexCache& of_process();

  /// Looks in memory and then in the directory, and counts that in `Lookups`. Null if the file is
  /// in neither. What the directory has is not kept in memory, since the page cache shares it.
  KnownFile find(const FileKey& key) const;

  /// Keeps it in memory if it fits, and queues it for the directory. Returns whether it is in
  /// memory.
  bool keep(const FileKey& key, Index index);

  /// Forgets all that is in memory if more than `bytes` are in use.
  void set_budget(size_t bytes);
  size_t budget() const;
  /// Bytes in use, with the table's own.
  size_t used() const;
  /// Of those in memory.
  size_t file_count() const;

  /// An empty path means none. Writes what was queued for the old one. Throws `ArgumentError` if
  /// the path can never serve.
  void set_directory(const std::string& path);
  /// Null if there is no directory.
  std::shared_ptr<IndexStore> store() const;

 private:
  mutable std::mutex mutex_;
  KnownFiles files_;
  size_t budget_ = kDefaultBudget;
  size_t used_ = 0;
  mutable std::shared_ptr<IndexStore> store_;
};

}  // namespace stoker::kernels::jpeg
