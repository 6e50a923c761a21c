#pragma once

#include <stoker/pipeline/executor/plan.h>
#include <stoker/pipeline/order/sample_order.h>

namespace stoker {

/// What becomes of the samples that do not fill an epoch's last batch.
enum class Remainder {
  Drop,  ///< They are left out.
  Pad,   ///< The last of them is repeated.
  Wrap,  ///< The shard's first samples follow them.
};

/// Batches that never straddle two epochs of one reader, the same number on every shard.
struct EpochRule {
  int reader = 0;
  Remainder last_batch = Remainder::Pad;
};

/// Where a batch stands in the sequence of all batches.
struct BatchPosition {
  /// Without a rule, batches are cut from an endless stream.
  std::optional<EpochRule> rule;
  /// The samples in all earlier batches.
  int64_t serial = 0;
};

/// Says which samples make up each batch, for all readers of a plan.
class Schedule {
 public:
  Schedule(const Plan& plan, uint64_t seed, int batch_size);

  const SampleOrder& order(int reader) const { return orders_[reader]; }

  int64_t steps_per_epoch(const EpochRule& rule) const;

  /// Throws if a reader that streams has a shard with nothing in it.
  void check_shards_have_samples(const BatchPosition& batch) const;

  /// What `reader` reads for one sample of a batch.
  Pick pick(const BatchPosition& batch, int reader, int sample) const;

  /// What keys that sample's random numbers: the first reader's pick, or else its serial number.
  Pick identity(const BatchPosition& batch, int sample) const;

  /// How many of the batch's `size` samples are not padding that the rule added.
  int valid_count(const BatchPosition& batch, int size) const;

 private:
  bool follows_rule(const BatchPosition& batch, int reader) const;

  const Plan& plan_;
  int batch_size_;
  std::vector<SampleOrder> orders_;
};

}  // namespace stoker
