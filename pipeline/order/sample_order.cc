#include <stoker/core/rounding.h>
#include <stoker/pipeline/order/sample_order.h>

#include <algorithm>

namespace stoker {
namespace {

/// floor((a * b + c) / d), without overflow.
int64_t scale(int64_t a, int64_t b, int64_t c, int64_t d) {
  return static_cast<int64_t>((static_cast<__int128_t>(a) * b + c) / d);
}

}  // namespace

bool SampleOrder::moves_between_shards() const {
  return !sampler_->interleaves_shards() && !arguments_.stick_to_shard;
}

ShardSlot SampleOrder::locate(int64_t epoch, int64_t consumed) const {
  const int64_t shards = arguments_.num_shards;
  if (sampler_->interleaves_shards()) {
    return {(consumed + arguments_.shard_id) % shards, (consumed + arguments_.shard_id) / shards};
  }
  return {(arguments_.shard_id + (moves_between_shards() ? epoch : 0)) % shards, consumed / shards};
}

int64_t SampleOrder::shard_start(int64_t shard) const {
  return scale(size_, shard, 0, arguments_.num_shards);
}

int64_t SampleOrder::shard_size(int64_t shard) const {
  if (sampler_->interleaves_shards()) {
    return (size_ - shard + arguments_.num_shards - 1) / arguments_.num_shards;
  }
  return shard_start(shard + 1) - shard_start(shard);
}

Pick SampleOrder::in_shard(int64_t epoch, ShardSlot place, bool wrap) const {
  const auto [shard, slot] = place;
  const int64_t count = shard_size(shard);
  int64_t position = size_ - 1;  // What an empty shard pads with.
  if (count > 0) {
    const int64_t used = wrap ? slot % count : std::min(slot, count - 1);
    position = sampler_->interleaves_shards() ? shard + used * arguments_.num_shards
                                              : shard_start(shard) + used;
  }
  Pick pick = at(epoch, position);
  if (slot >= count) {
    pick.position = size_ + shard + slot * arguments_.num_shards;
  }
  return pick;
}

Pick SampleOrder::in_stream(int64_t serial, int batch_size) const {
  if (arguments_.pad_last_batch || !moves_between_shards()) {
    const int64_t length = arguments_.pad_last_batch
                               ? round_up(largest_shard_size(), int64_t{batch_size})
                               : shard_size(arguments_.shard_id);
    return in_shard(serial / length, {locate(serial / length).shard, serial % length});
  }
  // Moving on to the next shard each epoch is reading the dataset round and round.
  const int64_t offset = shard_start(arguments_.shard_id) + serial;
  const int64_t shards_passed = scale(offset + 1, arguments_.num_shards, -1, size_);
  const int64_t epoch = shards_passed - arguments_.shard_id;
  return at(epoch, offset % size_);
}

}  // namespace stoker
