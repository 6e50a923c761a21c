#pragma once

#include <stoker/core/process.h>
#include <stoker/pipeline/executor/bad_samples.h>
#include <stoker/pipeline/executor/batch_driver.h>

#include <chrono>

namespace stoker {

/// Runs a graph ahead of its consumer, and delivers batches and errors in order. Every method may
/// be called from any thread, and fails in a forked child. Threads start with the first wait.
class Executor {
 public:
  /// `options` must have a seed.
  Executor(const Graph& graph, const PipelineOptions& options);
  ~Executor() { close(); }

  /// The next batch, or nothing if it takes longer than `patience`. A batch that failed throws its
  /// error instead, and is used up.
  std::optional<Delivery> next(std::chrono::milliseconds patience);
  /// The same in two parts, for a `Loader`. `take` may follow only a `wait` that returned true.
  bool wait(std::chrono::milliseconds patience);
  Delivery take();

  /// Starts making batches, if nothing else has.
  void prefetch();

  /// How many batches and errors have been handed over.
  int64_t delivered_count();
  /// Of those batches.
  BadSamples bad_samples();

  /// What to `feed` for a batch: a copy unless `may_borrow`, on the device where the input needs
  /// it. GPU data is read after what is queued on `stream` and on the `shared_gpu` context's.
  Fed prepare_feed(std::string_view name, const TensorList& batch, bool may_borrow,
                   GpuStream stream = {}) const;

  /// Queues something for each named input, without copying it: for all of them, or none.
  void feed(std::vector<std::pair<std::string, Fed>> inputs);
  /// Makes `next` wait for these inputs, as if they were `blocking`. Returns those that exist.
  std::vector<std::string> await_feeds(std::span<const std::string> names);
  /// Forgets the ends that were fed.
  void resume();
  /// Forgets all that these inputs were fed and that has not been handed over.
  void drop_feeds(std::span<const std::string> names);
  const FeedArguments& feed_arguments(std::string_view name) const;

  /// Something must serve this if the graph has external operators.
  ExternalQueue& externals();
  /// From now on other processes run each batch's first stages, and `depth` batches are under way.
  /// Something must serve the queue that it returns: see `Delegation`.
  ExternalQueue& delegate(int depth);

  /// Makes batches follow `rule`, from the start of the epoch that the consumer has reached, or
  /// from a checkpoint that has just been restored. Returns the number of batches in that epoch.
  int64_t iterate_by_epoch(const EpochRule& rule);

  /// Of the next batch to be handed over.
  BatchPosition position();
  /// Goes on from another position under the present rule. What was fed is not lost.
  void seek(const BatchPosition& position);
  /// Goes on from a checkpoint: see `read_checkpoint`.
  void restore(std::string_view checkpoint, const std::optional<EpochRule>& loader_rule = {});
  /// Lets `restore` take the checkpoint's seed, because the present one was not the user's choice.
  void allow_other_seed() { may_adopt_seed_ = true; }

  /// The reader's number in the plan and the schedule. Throws with the names there are.
  int find_reader(std::string_view name) const;

  /// Stops the threads after their current samples, and frees what no output holds.
  void close();

  const Plan& plan() const { return plan_; }
  /// `restore` may replace it.
  SchedulePtr schedule();
  const BufferPool& buffers() const { return driver_.buffers(); }
  /// The GPU that it uses, or else the host.
  Device device() const { return driver_.device(); }

  /// In a forked child the executor must be leaked, as its threads and locks are not there.
  bool is_inherited() const { return process_.is_inherited(); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void check_not_inherited() const;
  Lock lock_unless_inherited();
  Lock lock_if_usable();
  int find_named(std::span<const int> steps, std::string_view name, std::string_view what) const;
  void mark_done(BatchState& batch);

  // These need the lock.
  void start();
  bool wait_for_batch(Lock& lock, std::chrono::milliseconds patience);
  Delivery deliver(Lock& lock);
  void launch_batches(bool on_demand);
  void check_nothing_starves() const;
  const BatchPosition& reached() const;
  void start_over(const BatchPosition& position);

  const ProcessStamp process_;
  const int batch_size_;
  const Plan plan_;
  std::atomic<bool> may_adopt_seed_{false};

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t prefetch_depth_;
  SchedulePtr schedule_;
  std::vector<FeedQueue> feeds_;
  std::deque<BatchPtr> in_flight_;
  BatchPosition next_position_;
  /// Whether the consumer stands where a checkpoint put it.
  bool is_restored_ = false;
  int64_t batches_launched_ = 0;
  int64_t batches_delivered_ = 0;
  BadSampleLog bad_samples_;
  bool is_closed_ = false;
  std::once_flag closing_;
  BatchDriver driver_;
};

}  // namespace stoker
