#pragma once

#include <stoker/kernels/gpu/context.h>
#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/thread_pool.h>

#include <deque>

namespace stoker {

/// Runs a plan's GPU stages, on a stream of its own. Errors name the operator.
class GpuRunner {
 public:
  /// At most `depth` stages are ever queued and unfinished. Without `device_id`, it takes the
  /// calling thread's current device. Throws `GpuError` if there is no such GPU.
  GpuRunner(const Plan& plan, std::optional<int> device_id, size_t depth);
  GpuRunner(const GpuRunner&) = delete;
  GpuRunner& operator=(const GpuRunner&) = delete;
  ~GpuRunner() { gpu_.stop_caching(); }

  Device device() const { return gpu_.device(); }

  /// Gives a new batch the pinned memory that its CPU stages write into.
  void begin(BatchState& batch);

  /// The host's share of a stage's upload, with the help of the pool's free threads.
  void gather(BatchState& batch, size_t stage, Worker& worker);

  /// Queues a stage. It waits for the GPU only if the host needs a result. One thread calls it.
  void run(BatchState& batch, size_t stage, Worker& worker);

 private:
  class StageRun;

  /// A guess at the size of a stage's next upload, which seldom changes.
  struct UploadSize {
    size_t capacity = 0;
    int oversized_for = 0;

    void observe(size_t bytes);
  };

  const Plan& plan_;
  const size_t depth_;
  GpuContext gpu_;
  std::deque<GpuEventPtr> unfinished_;

  std::mutex mutex_;
  std::vector<UploadSize> upload_sizes_;
};

}  // namespace stoker
