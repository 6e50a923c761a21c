#pragma once

#include <stoker/pipeline/pipeline.h>

#include <chrono>

namespace stoker {

/// What a `Loader` does with the samples that do not fill an epoch's last batch.
enum class LastBatch {
  Partial,  ///< The batch is shorter. A shard that has none left gets one sample of padding.
  Drop,     ///< They are left out, on every shard.
  Pad,      ///< The batch is filled with padding.
};

/// One step's data.
struct Batch {
  /// One for each output of the pipeline.
  std::vector<TensorList> fields;
  /// Each sample's index in the dataset of the first reader.
  std::vector<int64_t> indices;
  /// The samples from this one on are padding.
  int valid_count = 0;

  int size() const { return static_cast<int>(indices.size()); }
};

/// Runs a pipeline epoch by epoch, as its first reader counts them. Every shard takes the same
/// number of steps, and batches are made ahead across the ends of epochs.
///
///   for (Batch batch : loader) { ... }  // One epoch.
class Loader {
 public:
  class Iterator;

  /// `pipeline` must have a reader and outlive the loader, and nothing else may run it.
  explicit Loader(Pipeline& pipeline, LastBatch last_batch = LastBatch::Partial);

  /// The epoch that is under way, or else the one that the next iteration reads.
  int64_t epoch() const;
  /// The steps in the whole of that epoch, those before a checkpoint included.
  int64_t size() const;
  /// How many of them have yet to be taken.
  int64_t remaining() const;

  /// Makes the next iteration read `epoch` from its start. If a checkpoint within that epoch has
  /// just been loaded, it goes on from there instead.
  void set_epoch(int64_t epoch);

  /// Starts an iteration. What the last one left of its epoch is given up.
  void start_epoch();
  /// Whether the iteration has taken all of its steps.
  bool is_at_end() const { return has_ended_; }
  /// The next batch, or nothing if it takes longer than `patience`. A batch that fails uses up its
  /// step. Outputs on a GPU may still be queued: see `TensorList::wait` and `order_before`.
  std::optional<Batch> next(std::chrono::milliseconds patience);

  /// Calls `start_epoch`. Outputs on a GPU are complete.
  Iterator begin();
  static std::default_sentinel_t end() { return {}; }

  /// Where the batches that were handed over end, as JSON. It is the same on every shard.
  std::string checkpoint() const;
  /// Makes the next iteration go on from there, in constant time. Throws `ArgumentError` that says
  /// what differs if that would lose or repeat samples, or change their random numbers.
  void restore(std::string_view checkpoint);

 private:
  void seek(int64_t epoch, int64_t consumed);

  Pipeline& pipeline_;
  LastBatch last_batch_;
  /// Whether the present iteration has taken a step, and its last.
  bool has_begun_ = false;
  bool has_ended_ = false;
};

class Loader::Iterator {
 public:
  explicit Iterator(Loader& loader) : loader_(&loader) {}

  /// Waits for the batch, if this is the first look at it.
  Batch& operator*();
  Iterator& operator++();
  bool operator==(std::default_sentinel_t /*end*/) const { return !batch_ && loader_->is_at_end(); }

 private:
  Loader* loader_;
  std::optional<Batch> batch_;
};

}  // namespace stoker
