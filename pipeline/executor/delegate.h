#pragma once

#include <stoker/pipeline/executor/batch_driver.h>

#include <condition_variable>
#include <mutex>

namespace stoker {

/// Runs the first stages of another process's batches, as `handover.h` describes. It needs no GPU,
/// even if the graph has a stage there. Any thread may call it.
class Delegate {
 public:
  /// Opens the graph's datasets, and starts the threads. `options` must have a seed.
  Delegate(const Graph& graph, const PipelineOptions& options);
  ~Delegate() { close(); }

  /// Waits for the request's result, and its batch's error if any. Earlier calls come first.
  ExternalAnswer make(TensorList request);

  /// Something must serve this if the graph has external operators.
  ExternalQueue& externals() { return driver_.externals(); }

  /// Stops the threads after their current samples, and fails the calls that wait.
  void close();

 private:
  const Plan plan_;
  std::mutex mutex_;
  std::condition_variable changed_;
  SchedulePtr schedule_;
  int64_t batches_launched_ = 0;
  bool is_closed_ = false;
  std::once_flag closing_;
  BatchDriver driver_;
};

}  // namespace stoker
