#pragma once

#include <stoker/operators/readers/shards/contents.h>

namespace stoker::operators {

/// A file of many samples, from which any thread can read any part, compressed or not.
class Shard {
 public:
  /// Takes the faults and the resume points out of `contents`.
  Shard(DataFile file, ShardContents& contents, bool is_from_index);

  const DataFile& file() const { return file_; }
  /// Whether its entries are where an index file says, which each read must then verify.
  bool is_from_index() const { return is_from_index_; }

  /// Throws `DataError` if the entry stands for a fault, or is too large for a sample.
  void check(const ByteSpan& entry) const;

  /// Reading on from where an earlier read stopped is quick, even if the shard is compressed.
  void read(int64_t offset, std::span<std::byte> bytes) const;
  std::string read(const ByteSpan& span) const;
  /// As `DataFile::read`, for the several reads of one sample.
  void read(int64_t offset, std::span<std::byte> bytes, std::optional<InputFile>& opened) const;

  /// Appends what reading `span` will ask of the storage.
  void add_extent(const ByteSpan& span, std::vector<Extent>& extents) const;

 private:
  const ResumePoint& point_before(int64_t offset) const;
  int64_t file_offset_after(int64_t offset) const;

  DataFile file_;
  bool is_from_index_;
  std::vector<std::string> faults_;
  Inflater::Wrapper wrapper_;
  std::vector<ResumePoint> points_;
  /// Unique in the process.
  uint64_t id_;
};

/// The message for an entry that is not what it should be.
std::string explain_mismatch(const Shard& shard, std::string_view cause);

}  // namespace stoker::operators
