#pragma once

#include <stoker/pipeline/order/schedule.h>

namespace stoker {

/// What becomes of the samples that do not fill an epoch's last batch.
enum class Remainder {
  Drop,     ///< They are left out.
  Pad,      ///< The last of them is repeated.
  Wrap,     ///< The shard's first samples follow them.
  Partial,  ///< The batch is shorter, but has at least one sample.
};

/// Batches that never straddle two epochs of one reader, the same number on every shard.
struct EpochRule {
  int reader = 0;
  Remainder last_batch = Remainder::Pad;
  /// For a `Loader`, what the other readers read follows from that reader's epoch and position, so
  /// nothing depends on the batch size or the number of shards. Otherwise, as in DALI, those of
  /// another length are streams of their own.
  bool is_for_loader = false;
};

/// Where a batch stands in the sequence of all batches.
struct BatchPosition {
  /// Without a rule, batches are cut from an endless stream.
  std::optional<EpochRule> rule;
  /// Used only with a rule.
  int64_t epoch = 0;
  /// With a rule, the positions of that epoch in earlier batches of all shards. Without, the
  /// samples in all earlier batches of this shard.
  int64_t consumed = 0;

  bool is_for_loader() const { return rule && rule->is_for_loader; }
};

/// The batches from `position`, which must have a rule, to the end of its epoch.
int64_t steps_left(const Schedule& schedule, const BatchPosition& position);

/// Throws if a reader cannot be read in that way, as a stream cannot from an empty shard.
void check_readers_fit(const Schedule& schedule, const BatchPosition& position);

/// Says which samples make up one batch, for all readers of a plan.
class BatchOrder {
 public:
  /// With a rule, a step must be left. Without one, the batch has `stream_size` samples.
  BatchOrder(SchedulePtr schedule, const BatchPosition& position, int stream_size);

  const Schedule& schedule() const { return *schedule_; }
  const BatchPosition& position() const { return position_; }
  /// Of the next batch.
  const BatchPosition& following() const { return following_; }

  int size() const { return size_; }
  /// The samples before any padding that the rule added.
  int valid_count() const { return valid_count_; }

  /// What keys a sample's random numbers: the first reader's pick, or else its serial number.
  Pick identity(int sample) const;

  /// What `reader` reads for a sample, or for its substitute number `attempt`, counting from 1.
  int64_t index(int reader, int sample, int attempt) const;

 private:
  const SampleOrder& pacer() const { return schedule_->order(position_.rule->reader); }
  /// Each returns how much of the epoch is consumed after this step.
  int64_t cut_evenly();
  int64_t take_bucket(const std::vector<int64_t>& boundaries);

  Pick pick(int reader, int sample) const;
  /// Under a rule, from the reader's own shard.
  Pick pick_in_epoch(const SampleOrder& order, int sample) const;

  SchedulePtr schedule_;
  BatchPosition position_;
  BatchPosition following_;
  int size_;
  int valid_count_;
  /// The position of the first sample, if the sampler formed the batch.
  std::optional<int64_t> bucket_start_;
};

}  // namespace stoker
