#pragma once

#include <stoker/core/process.h>
#include <stoker/kernels/jpeg/store/directory.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace stoker::kernels::jpeg {

/// One process's use of an index directory. A thread of its own writes in batches, so decoders
/// never wait for the disk. Failures are not thrown: the first becomes a warning. Thread-safe.
class IndexStore {
 public:
  /// Throws only if Stoker was built without LMDB.
  static std::shared_ptr<IndexStore> open(const std::filesystem::path& path);

  /// A forked child must not use the store. This gives it one for the same directory.
  std::shared_ptr<IndexStore> reopen() const;
  bool is_inherited() const { return stamp_.is_inherited(); }

  const std::filesystem::path& path() const { return directory_.path(); }

  /// Null if the file is not there, nor on its way.
  KnownFile find(const FileKey& key);

  /// Queues a file. If the disk is far behind, the file is lost, unless the caller `may_wait`.
  void add(const FileKey& key, KnownFile known, bool may_wait = false);

  /// Writes what is queued.
  void flush();

  /// How many files were added but will not be written.
  int64_t lost_count() const { return lost_count_; }

  /// Zero if the directory cannot be read.
  IndexDirectory::Size size();

 private:
  explicit IndexStore(const std::filesystem::path& path) : directory_(path) {}
  ~IndexStore();

  static std::shared_ptr<IndexStore> make(const std::filesystem::path& path);
  void write_in_background();
  /// Returns whether it succeeded.
  bool write(const KnownFiles& files);
  template <class Read>
  auto read_or_warn(const Read& read) -> decltype(read());
  void warn_once(std::string_view state, std::string_view cause, std::string_view outcome);
  void warn_of_damage(std::string_view cause);

  const IndexDirectory directory_;
  const ProcessStamp stamp_;
  bool is_readable_ = true;
  std::atomic<bool> is_writable_ = true;
  std::atomic<bool> has_warned_ = false;
  std::atomic<int64_t> lost_count_ = 0;

  /// Held for a whole `flush`, and taken before `mutex_`.
  std::mutex flush_mutex_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// A file stays here until it can be found in the directory.
  KnownFiles queue_;
  size_t queue_cost_ = 0;
  bool is_closing_ = false;
  std::thread writer_;
};

}  // namespace stoker::kernels::jpeg
