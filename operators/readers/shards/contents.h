#pragma once

#include <stoker/operators/readers/archive/scanner.h>

namespace stoker::operators {

/// Where a record or a member lies in a shard, after any decompression.
struct ByteSpan {
  int64_t offset = 0;
  int64_t size = 0;

  int64_t end() const { return offset + size; }
};

/// What one shard holds. An entry that cannot be read keeps its place, so that it is a bad sample
/// rather than a silent loss.
struct ShardContents {
  /// A negative size `-1 - n` stands for `faults[n]`.
  std::vector<ByteSpan> entries;
  /// If the format has names: one for each entry, each followed by a NUL.
  std::string names;
  /// Each is a cause and a remedy.
  std::vector<std::string> faults;
  /// A reason to think that there should be more entries, as the end of a sentence about the file.
  std::string doubt;

  Inflater::Wrapper wrapper = Inflater::Wrapper::None;
  std::vector<ResumePoint> points;

  void add_fault(int64_t offset, std::string fault) {
    faults.push_back(std::move(fault));
    entries.push_back({offset, -std::ssize(faults)});
  }
  /// A fault for a file that ends inside `what`.
  void add_truncation(int64_t offset, std::string_view what);
};

/// A way of packing many samples into one file.
struct ShardFormat {
  /// With its article: "a tar archive".
  std::string_view description;
  /// Whether a file that begins with `head`, of up to 1 KiB, is of this format and not compressed.
  bool (*recognizes)(std::string_view head);
  /// Adds all entries. If it throws a `DataError`, that becomes one last fault.
  void (*scan)(Scanner& scanner, ShardContents& contents);
  /// Adds the entries that the text of one of DALI's index files lists, unverified.
  void (*parse_index)(std::string_view text, const DataFile& file, ShardContents& contents);
  /// Whether the file has such an entry at that place.
  bool (*has_entry)(const DataFile& file, const ByteSpan& entry);
  /// Whether the file holds anything after that entry.
  bool (*goes_on_after)(const DataFile& file, const ByteSpan& entry);
  /// Whether writers leave a file of no bytes for a shard that got no samples.
  bool may_be_empty = false;
  /// Whether reading an entry would notice that its data is corrupt.
  bool has_checksums = false;
};

}  // namespace stoker::operators
