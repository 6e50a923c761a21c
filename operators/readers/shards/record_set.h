#pragma once

#include <stoker/operators/readers/shards/shard_set.h>
#include <stoker/pipeline/reader_arguments.h>

namespace stoker::operators {

/// A dataset in which each entry of each shard is one sample.
class RecordSet {
 public:
  struct Record {
    const Shard& shard;
    ByteSpan span;
    /// Among its shard's samples.
    int64_t number;

    /// For the sample's source.
    std::string describe() const;
  };

  /// For a reader's `prepare`. It sets the reader's fingerprint and has it read ahead, so this must
  /// not move afterwards.
  void open(ReaderArguments& reader, const std::vector<std::string>& locations,
            const std::vector<std::string>& indexes, const ShardFormat& format);

  int64_t size() const { return shards_.size(); }
  Record find(int64_t index) const;

 private:
  ShardSet shards_;
  std::vector<std::vector<ByteSpan>> spans_;
};

}  // namespace stoker::operators
