#pragma once

#include <stoker/pipeline/order/sampler.h>

#include <cstdint>

namespace stoker {

/// One sample that a reader is to read.
struct Pick {
  int64_t epoch = 0;
  /// Its place in the epoch's order across all shards. With `epoch`, it keys random numbers.
  int64_t position = 0;
  /// Its index in the dataset.
  int64_t index = 0;
  /// Where `index` stands in the order. Padding repeats a sample, at a position past the end.
  int64_t source_position = 0;
};

/// One of a shard's samples in an epoch.
struct ShardSlot {
  int64_t shard = 0;
  int64_t slot = 0;
};

/// The order in which one shard reads a dataset. Every answer is a pure function of the arguments
/// and takes constant time, so any thread can ask about any sample.
class SampleOrder {
 public:
  /// `arguments` must outlive it.
  SampleOrder(std::shared_ptr<const Sampler> sampler, const ReaderArguments& arguments)
      : sampler_(std::move(sampler)), size_(sampler_->length()), arguments_(arguments) {}

  const Sampler& sampler() const { return *sampler_; }
  /// The positions in an epoch, across all shards.
  int64_t size() const { return size_; }
  const ReaderArguments& arguments() const { return arguments_; }

  int64_t shard_size(int64_t shard) const;
  int64_t smallest_shard_size() const { return size_ / arguments_.num_shards; }
  int64_t largest_shard_size() const { return (size_ - 1) / arguments_.num_shards + 1; }

  /// Where this reader goes on once all shards together have consumed so much of `epoch`. Unless
  /// the shards interleave, each must have consumed the same.
  ShardSlot locate(int64_t epoch, int64_t consumed = 0) const;

  Pick at(int64_t epoch, int64_t position) const {
    return {epoch, position, sampler_->index_at(epoch, position), position};
  }

  /// Past the shard's end it repeats the last sample, or with `wrap` starts over.
  Pick in_shard(int64_t epoch, ShardSlot place, bool wrap = false) const;

  /// Sample `serial` of the endless stream in which each epoch follows the last. Unless the reader
  /// pads, every shard must have a sample.
  Pick in_stream(int64_t serial, int batch_size) const;

 private:
  bool moves_between_shards() const;
  int64_t shard_start(int64_t shard) const;

  std::shared_ptr<const Sampler> sampler_;
  int64_t size_;
  const ReaderArguments& arguments_;
};

}  // namespace stoker
