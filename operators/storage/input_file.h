#pragma once

#include <stoker/operators/storage/extent.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace stoker::operators {

/// An open regular file of this machine. Whatever is wrong with the file is a `DataError` whose
/// message gives its path.
class InputFile {
 public:
  /// Refuses a file that is missing, unreadable or not regular. Never waits for a pipe's writer.
  explicit InputFile(std::string path);

  const FileVersion& version() const { return version_; }

  /// Its size, unless it is empty or too large to be read whole.
  int64_t whole_size() const;
  /// Fills `bytes`, which must have room for exactly `whole_size()`.
  void read_all(std::span<std::byte> bytes) const;

  /// Fills `bytes`, unless the file is no longer the `expected` one.
  void read_part(const FileVersion& expected, int64_t offset, std::span<std::byte> bytes) const;

 private:
  struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
  };

  FileVersion current_version() const;
  /// False if the file ends first.
  bool fill(int64_t offset, std::span<std::byte> bytes) const;

  std::string path_;
  Descriptor descriptor_;
  FileVersion version_;
};

}  // namespace stoker::operators
