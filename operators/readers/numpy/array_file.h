#pragma once

#include <stoker/operators/readers/archive/zip.h>
#include <stoker/operators/readers/numpy/npy_array.h>

#include <optional>

namespace stoker::operators {

/// The chosen arrays of a .npz file, or the one of a .npy file. Its errors are `DataError`s, which
/// may leave naming the file to the caller.
class ArrayFile {
 public:
  /// With no `keys`, the file must hold one array. If it is `read_in_parts`, members that are not
  /// compressed are read where they lie, and so without their checksum.
  ArrayFile(std::string location, std::span<const std::string> keys, bool read_in_parts);

  const DataFile& file() const { return file_; }
  bool is_archive() const { return is_archive_; }
  int size() const { return static_cast<int>(entries_.size()); }

  /// The bytes that `unpack` would take.
  int64_t packed_size() const;
  /// Keeps the members that cannot be read in place in memory, for as long as this lives.
  void unpack();

  /// A packed member is read whole, into `memory`.
  NpyArray array(int index, Scratchpad& memory) const;
  /// Nothing if it is packed.
  std::optional<NpyArray> array_in_place(int index) const;
  /// What `array` reads of a packed member.
  Extent packed_extent(int index) const { return zip_extent(file_, *entries_[index].packed); }

 private:
  struct Entry {
    std::string key;
    /// A member that must be read whole.
    std::optional<ZipMember> packed;
    std::vector<std::byte> unpacked;
    /// Of an array that is read in place.
    NpyHeader header;
    int64_t offset = 0;
  };

  void choose_members(std::span<const std::string> keys);
  NpyHeader read_header(std::string head, int64_t offset, int64_t size) const;

  DataFile file_;
  bool is_archive_ = false;
  std::vector<Entry> entries_;
};

}  // namespace stoker::operators
