#pragma once

#include <stoker/operators/storage/extent.h>
#include <stoker/operators/storage/remote/target.h>

namespace stoker::operators {

/// What the disk cache has of one remote file: a sparse file of blocks. Each block has a checksum
/// that also covers the address, the version and the block's place. So a hole, a torn write, damage
/// and an older version all read as a miss, and readers need no lock.
class CacheEntry {
 public:
  /// With its checksum, a block fills 32 KiB.
  static constexpr int64_t kBlockBytes = (32 << 10) - 8;

  explicit CacheEntry(const RemoteTarget& target);

  /// Whether anything is kept, of any version.
  bool exists() const;

  /// Nothing unless all of these bytes are there.
  std::optional<std::string> read(const FileVersion& version, int64_t offset, int64_t size) const;

  /// Keeps whole blocks, of which the file's last may be short. A failure is only a warning.
  void write(const FileVersion& version, int64_t offset, std::string_view bytes) const;

 private:
  uint64_t checksum(const FileVersion& version, int64_t block, std::string_view bytes) const;

  std::string folder_;
  int64_t budget_;
  uint64_t key_ = 0;
  std::string path_;
};

}  // namespace stoker::operators
