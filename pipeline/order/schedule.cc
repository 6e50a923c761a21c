#include <stoker/core/hash.h>
#include <stoker/pipeline/order/schedule.h>

#include <algorithm>

namespace stoker {
namespace {

/// Shuffled readers of equal length agree on the order, so that images and masks stay aligned,
/// unless seeds set them apart. A reader with no seed follows the first that has one.
uint64_t shuffle_key(const Plan& plan, const Plan::Step& reader, uint64_t pipeline_seed) {
  const ReaderArguments& arguments = *reader.op->reader_arguments();
  std::optional<int64_t> shuffle_seed = arguments.shuffle_seed;
  std::vector<int64_t> seeds;
  bool all_after_epoch = true;
  for (const int number : plan.readers) {
    const Plan::Step& peer = plan.steps[number];
    const ReaderArguments& theirs = *peer.op->reader_arguments();
    if (peer.op->size() != reader.op->size() || !theirs.is_shuffled()) {
      continue;
    }
    if (!shuffle_seed) {
      shuffle_seed = theirs.shuffle_seed;
    }
    if (theirs.random_shuffle) {
      all_after_epoch = false;
      if (peer.node->seed && std::ranges::count(seeds, *peer.node->seed) == 0) {
        seeds.push_back(*peer.node->seed);
      }
    }
  }

  const bool has_own_seed =
      arguments.random_shuffle && reader.node->seed && !arguments.shuffle_seed;
  const size_t rank =
      has_own_seed ? std::ranges::find(seeds, *reader.node->seed) - seeds.begin() : 0;
  if (shuffle_seed) {
    return derive_key(derive_key(*shuffle_seed, "shuffle seed"), rank);
  }
  if (arguments.num_shards > 1 || all_after_epoch) {
    // Programs pass each rank its own seed, yet the shards must partition one order.
    return derive_key(derive_key(0, "shared order"), rank);
  }
  return derive_key(seeds.empty() ? pipeline_seed : seeds[rank], "order");
}

}  // namespace

Schedule::Schedule(const Plan& plan, uint64_t seed, int batch_size)
    : plan_(plan), batch_size_(batch_size) {
  for (const int number : plan.readers) {
    const Plan::Step& reader = plan.steps[number];
    const ReaderArguments& arguments = *reader.op->reader_arguments();
    try {
      const uint64_t key = shuffle_key(plan, reader, seed);
      orders_.emplace_back(make_sampler(reader.op->size(), arguments, key, batch_size), arguments);
    } catch (...) {
      rethrow_with_context(reader.node->label());
    }
  }
}

int64_t Schedule::steps_per_epoch(const EpochRule& rule) const {
  const SampleOrder& pacer = orders_[rule.reader];
  return rule.last_batch == Remainder::Drop
             ? pacer.smallest_shard_size() / batch_size_
             : (pacer.largest_shard_size() + batch_size_ - 1) / batch_size_;
}

bool Schedule::follows_rule(const BatchPosition& batch, int reader) const {
  if (!batch.rule) {
    return false;
  }
  const SampleOrder& pacer = orders_[batch.rule->reader];
  return orders_[reader].size() == pacer.size() &&
         orders_[reader].arguments().num_shards == pacer.arguments().num_shards;
}

void Schedule::check_shards_have_samples(const BatchPosition& batch) const {
  for (int reader = 0; reader < std::ssize(orders_); ++reader) {
    const SampleOrder& order = orders_[reader];
    if (order.smallest_shard_size() == 0 && !order.arguments().pad_last_batch &&
        !follows_rule(batch, reader)) {
      throw ArgumentError(plan_.steps[plan_.readers[reader]].node->label(), ": cannot divide ",
                          order.size(), " samples into ", order.arguments().num_shards,
                          " shards; lower 'num_shards' or set 'pad_last_batch'");
    }
  }
}

Pick Schedule::pick(const BatchPosition& batch, int reader, int sample) const {
  const int64_t serial = batch.serial + sample;
  if (!follows_rule(batch, reader)) {
    return orders_[reader].in_stream(serial, batch_size_);
  }
  const int64_t length = steps_per_epoch(*batch.rule) * batch_size_;
  return orders_[reader].at(serial / length, serial % length,
                            batch.rule->last_batch == Remainder::Wrap);
}

Pick Schedule::identity(const BatchPosition& batch, int sample) const {
  const int64_t serial = batch.serial + sample;
  return orders_.empty() ? Pick{0, serial, serial} : pick(batch, 0, sample);
}

int Schedule::valid_count(const BatchPosition& batch, int size) const {
  if (!batch.rule) {
    return size;
  }
  const int64_t length = steps_per_epoch(*batch.rule) * batch_size_;
  const int64_t in_shard = orders_[batch.rule->reader].shard_size(batch.serial / length);
  return static_cast<int>(std::clamp<int64_t>(in_shard - batch.serial % length, 0, size));
}

}  // namespace stoker
