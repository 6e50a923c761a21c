#pragma once

#include <stoker/pipeline/executor/batch_state.h>

#include <deque>

namespace stoker {

/// Throws if the plan's samples cannot be dealt with in that way.
void check_policy_fits(const Plan& plan, OnError on_error);

/// What is left to do about a stage's bad samples.
enum class Recovery {
  None,         ///< There were none, or they have been taken out.
  RedoPending,  ///< The stage must run again, for the batch's pending samples.
  Restart,      ///< The whole batch must be made again.
};

/// Skips or substitutes the samples that failed in a stage that has yet to end, and records them.
/// Throws `DataError` if the batch must fail instead.
Recovery recover(BatchState& batch, size_t stage, OnError on_error);

/// The bad samples of the batches that were delivered. Not thread-safe.
class BadSampleLog {
 public:
  explicit BadSampleLog(int64_t limit) : limit_(limit) {}

  /// Throws `DataError` if an epoch now has more than the limit.
  void add(std::span<const BadSample> samples);
  /// Counts towards the limit afresh.
  void begin_epoch() { in_epoch_ = 0; }

  BadSamples summary() const { return {total_, {recent_.begin(), recent_.end()}}; }

 private:
  int64_t limit_;
  int64_t total_ = 0;
  int64_t in_epoch_ = 0;
  std::deque<BadSample> recent_;
};

}  // namespace stoker
