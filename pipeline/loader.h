#pragma once

#include <stoker/pipeline/batch.h>
#include <stoker/pipeline/pipeline.h>

#include <chrono>

namespace stoker {

struct BatchPosition;

/// What a `Loader` does with the samples that do not fill an epoch's last batch.
enum class LastBatch {
  Partial,  ///< The batch is shorter. A shard that has none left gets one sample of padding.
  Drop,     ///< They are left out, on every shard.
  Pad,      ///< The batch is filled with padding.
};

/// Runs a pipeline epoch by epoch, as its first reader counts them. Every shard takes the same
/// number of steps, and batches are made ahead across the ends of epochs. One thread at a time may
/// use it.
///
///   for (Batch& batch : loader) { ... }  // One epoch.
class Loader {
 public:
  class Iterator;

  /// `pipeline` must have a reader and outlive the loader. Nothing else can run it from now on.
  explicit Loader(Pipeline& pipeline, LastBatch last_batch = LastBatch::Partial);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  /// The epoch that is under way, or else the one that the next iteration reads.
  int64_t epoch() const { return epoch_; }
  /// The steps in the whole of that epoch, those before a checkpoint included.
  int64_t size() const;
  /// How many of them have yet to be taken.
  int64_t remaining() const { return remaining_; }
  /// How many of them have failed since a batch was last handed over.
  int64_t failed_steps() const { return failed_steps_; }

  /// Makes the next iteration read `epoch` from its start. If a checkpoint within that epoch has
  /// just been restored, it goes on from there instead.
  void set_epoch(int64_t epoch);

  /// Starts an iteration. If the last one took a step, what it left of its epoch is given up.
  void start_epoch();
  /// Whether `next` has no need to wait, after waiting for at most `patience`.
  bool wait(std::chrono::milliseconds patience);
  /// The next batch, or nothing, once, at the end of each epoch. A batch that fails uses up its
  /// step. Outputs on a GPU may still be queued: see `Tensor::wait` and `order_before`.
  std::optional<Batch> next();

  /// Calls `start_epoch`. The iterator's outputs on a GPU are complete.
  Iterator begin();
  static std::default_sentinel_t end() { return {}; }

  /// Where the batches that were handed over end, as JSON. Any shard can resume from any other's.
  /// Resuming makes the `failed_steps` again, so a crash loses no sample.
  std::string checkpoint() const;
  /// Makes the next iteration go on from there, in constant time. Throws `ArgumentError` that says
  /// what differs if that would lose or repeat samples, or change their random numbers.
  void restore(std::string_view checkpoint);

  const LoaderStats& stats() const { return stats_; }
  void reset_stats();

 private:
  using Clock = std::chrono::steady_clock;

  BatchPosition position_at(int64_t epoch, int64_t consumed) const;
  void move_to(int64_t epoch, int64_t consumed = 0);

  Executor& executor_;
  LastBatch last_batch_;
  int64_t epoch_ = 0;
  int64_t remaining_ = 0;
  /// Whether the present iteration has taken a step.
  bool has_begun_ = false;
  /// The epoch of a checkpoint from which no step has been taken yet.
  std::optional<int64_t> restored_epoch_;
  int64_t failed_steps_ = 0;
  /// Where in the epoch the first of those began.
  int64_t failed_from_ = 0;

  LoaderStats stats_;
  /// Up to when `stats_` has counted the present iteration's time.
  std::optional<Clock::time_point> counted_until_;
};

class Loader::Iterator {
 public:
  explicit Iterator(Loader& loader) : loader_(&loader) { ++*this; }

  Batch& operator*() { return *batch_; }
  Iterator& operator++();
  bool operator==(std::default_sentinel_t /*end*/) const { return !batch_; }

 private:
  Loader* loader_;
  std::optional<Batch> batch_;
};

}  // namespace stoker
