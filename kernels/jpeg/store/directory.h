#pragma once

#include <stoker/kernels/jpeg/known_file.h>

#include <chrono>
#include <filesystem>

namespace stoker::kernels::jpeg {

/// The files of an index directory. It has no state but its path and keeps nothing open, so any
/// thread of any process may use it. Damage is a `DataError`, and other failures other exceptions.
class IndexDirectory {
 public:
  /// Another writer did not finish in time.
  struct Busy : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  struct Size {
    int64_t files = 0;
    uint64_t bytes = 0;
  };

  explicit IndexDirectory(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  /// Whether it has this version's format. False if it has yet to be written. Throws if what it has
  /// is another version's or another program's.
  bool check_format() const;

  /// Null if the file is not there. Never waits for a writer.
  KnownFile find(const FileKey& key) const;

  Size size() const;

  /// Adds or replaces all the files, or none. A database that is too damaged to write to is begun
  /// anew, and the result then says what was wrong.
  std::optional<std::string> write(const KnownFiles& files,
                                   std::chrono::milliseconds patience) const;

 private:
  void write_format() const;

  std::filesystem::path path_;
  std::filesystem::path data_;
};

}  // namespace stoker::kernels::jpeg
