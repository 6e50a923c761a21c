#pragma once

#include <stoker/core/error.h>
#include <stoker/core/function_ref.h>
#include <stoker/operators/storage/extent.h>
#include <stoker/operators/storage/input_file.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

// How readers get at bytes, wherever they are stored. All of it uses what was read ahead, and may
// be called from any thread. Whatever is wrong with a file is a `DataError` that names it.

namespace stoker::operators {

/// Reads a whole file, of 1 to `kMaxSampleBytes` bytes, into the memory that `allocate` gives.
void read_whole_file(const std::string& location,
                     FunctionRef<std::span<std::byte>(int64_t size)> allocate);
std::string read_whole_file(const std::string& location);

/// A file of any size, as it was when this was made. It keeps nothing open, so there may be any
/// number of them.
class DataFile {
 public:
  /// Asks the storage for the file's version.
  explicit DataFile(std::string location);
  DataFile(std::string location, const FileVersion& version)
      : location_(std::move(location)), version_(version) {}

  const std::string& location() const { return location_; }
  /// For messages.
  std::string_view name() const;
  const FileVersion& version() const { return version_; }
  int64_t size() const { return version_.size; }

  /// Fills `bytes`. It is an error if they reach past the end, or if the file has changed.
  void read(int64_t offset, std::span<std::byte> bytes) const;
  std::string read(int64_t offset, int64_t count) const;
  /// For several reads in a row, between which `opened` keeps a local file open.
  void read(int64_t offset, std::span<std::byte> bytes, std::optional<InputFile>& opened) const;

  /// Puts the file's name in front of the message, unless that has it already.
  void name_in(Error& error) const;

  /// For reading ahead.
  Extent extent(int64_t offset, int64_t count) const {
    return {location_, version_, offset, count};
  }

 private:
  void check_range(int64_t offset, int64_t count) const;

  std::string location_;
  FileVersion version_;
};

/// The same text as unsigned bytes, which is how codecs take it.
inline std::span<const uint8_t> bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

}  // namespace stoker::operators
