#pragma once

#include <stoker/operators/readers/shards/contents.h>

#include <filesystem>

namespace stoker::operators {

/// One shard's place in the folder where scans are kept between runs. The folder only saves time:
/// whatever is missing, damaged, stale or of another version is scanned again, and nothing that is
/// wrong with the folder is an error.
class ScanCache {
 public:
  /// The file's `head` helps to tell it from a replacement with the same size and time.
  ScanCache(const DataFile& file, std::string_view format, std::string_view head);

  std::optional<ShardContents> load() const;
  void store(const ShardContents& contents) const;

 private:
  /// Empty if this shard's scan is not kept.
  std::filesystem::path path_;
  uint64_t identity_ = 0;
};

/// The bytes of an entry, and back. `identity` stands for the state of the shard.
std::string encode_scan(const ShardContents& contents, uint64_t identity);
std::optional<ShardContents> decode_scan(std::string_view bytes, uint64_t identity);

}  // namespace stoker::operators
