#pragma once

#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/delegation.h>
#include <stoker/pipeline/executor/external.h>
#include <stoker/pipeline/executor/gpu_runner.h>
#include <stoker/pipeline/executor/thread_pool.h>
#include <stoker/pipeline/fetch.h>

namespace stoker {

class ReadAhead;

/// Takes batches through a plan's stages, on threads of its own. The job that finishes a stage
/// starts the next, so no thread waits.
class BatchDriver {
 public:
  /// Which of each batch's stages it runs. See `handover.h`.
  enum class Role {
    Whole,
    Delegator,  ///< Those that are left when the batch comes back through `delegation`.
    Delegate,   ///< Those before that. A batch has its members already, and delivers its result.
  };

  /// `on_done` is called on one of those threads, when a batch has finished or failed.
  BatchDriver(const Plan& plan, const PipelineOptions& options,
              std::function<void(BatchState&)> on_done, Role role = Role::Whole);

  // The caller keeps these from overlapping with each other.

  void start_threads();
  bool has_started() const { return pool_.has_value(); }
  void launch(const BatchPtr& batch);
  /// Makes it a delegator, for the batches that begin from now on.
  void delegate() { role_ = Role::Delegator; }
  /// Says which batch the consumer takes next.
  void note_consumer_at(int64_t batch);
  /// Ends the threads after their current samples, and frees what no batch holds.
  void stop();

  ExternalQueue& externals() { return externals_; }
  Delegation& delegation() { return delegation_; }
  const BufferPool& buffers() const { return buffers_; }
  /// The GPU that it uses, or else the host.
  Device device() const { return device_; }

 private:
  void begin(const BatchPtr& batch, Worker& worker);
  void hand_over(const BatchPtr& batch);
  void run_from(const BatchPtr& batch, size_t stage, Worker& worker);
  /// Of a stage in which samples may be bad. Each goes on with `end_pass`.
  void submit_pending(const BatchPtr& batch, size_t stage);
  void submit_samples(const BatchPtr& batch, size_t stage, const Fetches& fetches);
  void submit_request(const BatchPtr& batch, size_t stage);
  void end_pass(const BatchPtr& batch, size_t stage, Worker& worker);
  void submit_to_gpu(const BatchPtr& batch, size_t stage);

  const Plan& plan_;
  std::atomic<Role> role_;
  const size_t stage_count_;
  const int thread_count_;
  const OnError on_error_;
  const std::function<void(BatchState&)> on_done_;
  const BufferPool buffers_;
  /// Apart from the outputs', which would touch every page of a mostly unused chunk.
  const BufferPool scratch_buffers_;
  /// Per stage, for grouping tiny samples.
  std::vector<std::atomic<int64_t>> nanoseconds_per_sample_;
  /// Empty if the graph uses no GPU, and after stopping.
  std::optional<GpuRunner> gpu_;
  Device device_;
  ExternalQueue externals_;
  Delegation delegation_;
  /// Null unless a reader has slow storage.
  const std::shared_ptr<ReadAhead> read_ahead_;
  std::optional<ThreadPool> pool_;
  /// One thread queues all GPU work, so that the others never wait for CUDA.
  std::optional<ThreadPool> gpu_thread_;
};

}  // namespace stoker
