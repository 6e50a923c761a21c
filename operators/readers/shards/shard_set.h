#pragma once

#include <stoker/operators/readers/shards/shard.h>

namespace stoker::operators {

/// The shards of a dataset, and which of them holds each sample.
class ShardSet {
 public:
  struct Place {
    size_t number;
    const Shard& shard;
    /// Among that shard's samples.
    int64_t sample;
  };

  /// Takes what it needs of a shard's contents, and returns its number of samples. It is called
  /// once for each shard, on several threads.
  using Adopt = FunctionRef<int64_t(size_t number, ShardContents& contents)>;

  ShardSet() = default;
  /// Opens the shards side by side, and warns of damaged ones. There is an index for each, or none.
  ShardSet(const std::vector<std::string>& locations, const std::vector<std::string>& indexes,
           const ShardFormat& format, Adopt adopt);

  int64_t size() const { return starts_.back(); }
  Place find(int64_t index) const;

  /// Of the sizes of all entries, so it survives moving, renaming and decompressing the files.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  std::vector<std::optional<Shard>> shards_;
  /// Each shard's first index, and then the size.
  std::vector<int64_t> starts_ = {0};
  uint64_t fingerprint_ = 0;
};

/// For a reader's `validate`: throws unless `paths` has at least one valid location.
void check_shard_paths(std::string_view argument, const std::vector<std::string>& paths);

/// The locations of the index files that `patterns` stand for: one for each shard, or none.
std::vector<std::string> expand_index_paths(std::string_view argument,
                                            const std::vector<std::string>& patterns,
                                            size_t shard_count);

}  // namespace stoker::operators
