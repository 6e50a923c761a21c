#pragma once

#include <stoker/core/process.h>
#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/feed_queue.h>
#include <stoker/pipeline/executor/gpu_runner.h>
#include <stoker/pipeline/executor/thread_pool.h>
#include <stoker/pipeline/options.h>

#include <chrono>

namespace stoker {

/// Runs a graph ahead of its consumer, and delivers batches and errors in order. Every method may
/// be called from any thread, and fails in a forked child. Threads start with the first `next`.
class Executor {
 public:
  struct Delivery {
    /// Those on a GPU may still be queued: see `TensorList::wait` and `order_before`.
    std::vector<TensorList> outputs;
    /// The samples before any padding that an `EpochRule` added.
    int valid_count = 0;
  };

  /// `options` must have a seed.
  Executor(const Graph& graph, const PipelineOptions& options);
  ~Executor() { close(); }

  /// The next batch, or nothing if it takes longer than `patience`. A batch that failed throws its
  /// error instead, and is used up.
  std::optional<Delivery> next(std::chrono::milliseconds patience);

  /// Starts making batches, if `next` has not.
  void prefetch();

  /// How many batches and errors `next` has handed over.
  int64_t delivered_count();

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
  const FeedArguments& feed_arguments(std::string_view name) const;

  /// Makes batches follow `rule`, from the start of the epoch that the consumer has reached.
  /// Returns the number of batches in each epoch.
  int64_t iterate_by_epoch(const EpochRule& rule);

  /// The reader's number in the plan and the schedule. Throws with the names there are.
  int find_reader(std::string_view name) const;

  /// Stops the threads after their current samples, and frees what no output holds.
  void close();

  const Plan& plan() const { return plan_; }
  const Schedule& schedule() const { return schedule_; }
  const BufferPool& buffers() const { return buffers_; }
  /// The GPU that it uses, or else the host.
  Device device() const { return device_; }

  /// In a forked child the executor must be leaked, as its threads and locks are not there.
  bool is_inherited() const { return process_.is_inherited(); }

 private:
  using Batch = std::shared_ptr<BatchState>;

  std::unique_lock<std::mutex> lock_if_usable();
  int find_named(std::span<const int> steps, std::string_view name, std::string_view what) const;

  // These need the lock.
  void start();
  void launch_batches(bool on_demand);
  void check_nothing_starves() const;

  // These run on the pool, or on the GPU's thread.
  void run_from(const Batch& batch, int64_t priority, size_t stage, Worker& worker);
  void submit_samples(const Batch& batch, int64_t priority, size_t stage);
  void submit_to_gpu(const Batch& batch, int64_t priority, size_t stage);

  const ProcessStamp process_;
  const int batch_size_;
  const int thread_count_;
  const size_t prefetch_depth_;
  const Plan plan_;
  const Schedule schedule_;
  const BufferPool buffers_;
  /// Apart from the outputs', which would touch every page of a mostly unused chunk.
  const BufferPool scratch_buffers_;
  /// Per stage, for grouping tiny samples.
  std::vector<std::atomic<int64_t>> nanoseconds_per_sample_;
  /// Empty if the graph uses no GPU, and after closing.
  std::optional<GpuRunner> gpu_;
  Device device_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<FeedQueue> feeds_;
  std::deque<Batch> in_flight_;
  BatchPosition next_position_;
  int64_t batches_launched_ = 0;
  int64_t batches_delivered_ = 0;
  bool is_closed_ = false;
  std::once_flag closing_;
  std::optional<ThreadPool> pool_;
  /// One thread queues all GPU work, so that the others never wait for CUDA.
  std::optional<ThreadPool> gpu_thread_;
};

}  // namespace stoker
