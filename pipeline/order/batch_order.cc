#include <stoker/core/hash.h>
#include <stoker/core/permutation.h>
#include <stoker/core/rounding.h>
#include <stoker/pipeline/order/batch_order.h>

#include <algorithm>

namespace stoker {
namespace {

/// A bucket's first substitutes come from the bucket, which keeps it within its token budget.
constexpr int kAttemptsInBucket = 8;

/// The batches that a sampler formed for one epoch, numbered from 0.
struct Buckets {
  int64_t consumed = 0;
  int64_t count = 0;
};

Buckets count_buckets(const Schedule& schedule, const BatchPosition& position,
                      const std::vector<int64_t>& boundaries) {
  const SampleOrder& pacer = schedule.order(position.rule->reader);
  int64_t count = std::ssize(boundaries) - 1;
  if (position.rule->last_batch == Remainder::Drop && !pacer.sampler().has_budget() &&
      boundaries[count] - boundaries[count - 1] < schedule.batch_size()) {
    --count;
  }
  const int64_t consumed =
      std::ranges::lower_bound(boundaries, position.consumed) - boundaries.begin();
  return {std::min(consumed, count), count};
}

bool follows_rule(const Schedule& schedule, const BatchPosition& position, int reader) {
  if (!position.rule) {
    return false;
  }
  const SampleOrder& pacer = schedule.order(position.rule->reader);
  const SampleOrder& order = schedule.order(reader);
  return order.size() == pacer.size() &&
         order.arguments().num_shards == pacer.arguments().num_shards;
}

}  // namespace

int64_t steps_left(const Schedule& schedule, const BatchPosition& position) {
  const SampleOrder& pacer = schedule.order(position.rule->reader);
  int64_t left = pacer.size() - position.consumed;
  int64_t per_step = pacer.arguments().num_shards;
  if (const Sampler::Boundaries boundaries = pacer.sampler().batches(position.epoch)) {
    const Buckets buckets = count_buckets(schedule, position, *boundaries);
    left = buckets.count - buckets.consumed;
  } else {
    per_step *= schedule.batch_size();
  }
  return position.rule->last_batch == Remainder::Drop ? left / per_step : divide_up(left, per_step);
}

void check_readers_fit(const Schedule& schedule, const BatchPosition& position) {
  for (int reader = 0; reader < schedule.reader_count(); ++reader) {
    const SampleOrder& order = schedule.order(reader);
    const std::string label = schedule.reader(reader).node->label();
    if (order.arguments().sample_lengths) {
      require(position.is_for_loader(), label,
              ": a reader with 'sample_lengths' forms its own batches; run it with a Loader");
      require(order.sampler().fingerprint() == schedule.order(0).sampler().fingerprint(), label,
              ": it has 'sample_lengths', but the first reader forms the batches; put this one's "
              "outputs first");
    }
    require(position.is_for_loader() || order.smallest_shard_size() > 0 ||
                order.arguments().pad_last_batch || follows_rule(schedule, position, reader),
            label, ": cannot divide ", order.size(), " samples into ", order.arguments().num_shards,
            " shards; lower 'num_shards' or set 'pad_last_batch'");
  }
}

BatchOrder::BatchOrder(SchedulePtr schedule, const BatchPosition& position, int stream_size)
    : schedule_(std::move(schedule)),
      position_(position),
      following_(position),
      size_(stream_size),
      valid_count_(stream_size) {
  if (!position.rule) {
    following_.consumed += size_;
    return;
  }
  const Sampler::Boundaries boundaries = pacer().sampler().batches(position.epoch);
  following_.consumed = boundaries ? take_bucket(*boundaries) : cut_evenly();
  const bool is_filled =
      position.rule->last_batch != Remainder::Partial && !pacer().sampler().has_budget();
  size_ = is_filled ? schedule_->batch_size() : std::max(valid_count_, 1);
  if (steps_left(*schedule_, position) == 1) {
    following_ = {position.rule, position.epoch + 1};
  }
}

int64_t BatchOrder::cut_evenly() {
  const int64_t batch_size = schedule_->batch_size();
  const ShardSlot first = pacer().locate(position_.epoch, position_.consumed);
  const int64_t left = pacer().shard_size(first.shard) - first.slot;
  valid_count_ = static_cast<int>(std::clamp<int64_t>(left, 0, batch_size));
  return position_.consumed + batch_size * pacer().arguments().num_shards;
}

int64_t BatchOrder::take_bucket(const std::vector<int64_t>& boundaries) {
  const auto [consumed, count] = count_buckets(*schedule_, position_, boundaries);
  const int64_t own = consumed + pacer().arguments().shard_id;
  bucket_start_ = own < count ? boundaries[own] : pacer().size() - 1;
  valid_count_ = own < count ? static_cast<int>(boundaries[own + 1] - boundaries[own]) : 0;
  return boundaries[std::min(consumed + pacer().arguments().num_shards, count)];
}

Pick BatchOrder::identity(int sample) const {
  const int64_t serial = position_.consumed + sample;
  return schedule_->reader_count() == 0 ? Pick{0, serial, serial} : pick(0, sample);
}

int64_t BatchOrder::index(int reader, int sample, int attempt) const {
  const Pick original = pick(reader, sample);
  if (attempt == 0) {
    return original.index;
  }
  const Pick keyed_by = identity(sample);
  const uint64_t key = derive_key(derive_key(keyed_by.epoch, "substitute"), keyed_by.position);
  const SampleOrder& order = schedule_->order(reader);
  const bool stays_in_bucket = bucket_start_ && order.size() == pacer().size() &&
                               attempt <= std::min(valid_count_, kAttemptsInBucket);
  const int64_t position = stays_in_bucket
                               ? *bucket_start_ + Permutation(valid_count_, key)[attempt - 1]
                               : Permutation(order.size(), key)[(attempt - 1) % order.size()];
  return order.sampler().index_at(original.epoch, position);
}

Pick BatchOrder::pick(int reader, int sample) const {
  const SampleOrder& order = schedule_->order(reader);
  const int batch_size = schedule_->batch_size();
  if (!position_.rule) {
    return order.in_stream(position_.consumed + sample, batch_size);
  }
  if (reader == position_.rule->reader) {
    return pick_in_epoch(order, sample);
  }
  if (position_.is_for_loader()) {
    const int64_t paced = pick_in_epoch(pacer(), sample).source_position;
    const __int128_t serial = __int128_t{position_.epoch} * pacer().size() + paced;
    return order.at(static_cast<int64_t>(serial / order.size()),
                    static_cast<int64_t>(serial % order.size()));
  }
  if (follows_rule(*schedule_, position_, reader)) {
    return pick_in_epoch(order, sample);
  }
  // Only a forged checkpoint comes near the wrap.
  const auto earlier =
      static_cast<int64_t>(__int128_t{position_.epoch} * batch_size *
                           steps_left(*schedule_, {position_.rule}) % (int64_t{1} << 62));
  return order.in_stream(earlier + position_.consumed / pacer().arguments().num_shards + sample,
                         batch_size);
}

Pick BatchOrder::pick_in_epoch(const SampleOrder& order, int sample) const {
  if (!bucket_start_) {
    ShardSlot place = order.locate(position_.epoch, position_.consumed);
    place.slot += sample;
    return order.in_shard(position_.epoch, place, position_.rule->last_batch == Remainder::Wrap);
  }
  Pick chosen =
      order.at(position_.epoch, *bucket_start_ + std::max(std::min(sample, valid_count_ - 1), 0));
  if (sample >= valid_count_) {
    chosen.position = order.size() + sample;
  }
  return chosen;
}

}  // namespace stoker
