#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stoker {

/// What a `DataError` does to its batch. None changes the number of steps.
enum class OnError {
  Raise,       ///< The batch fails.
  Skip,        ///< The batch is shorter.
  Substitute,  ///< The whole sample is made again from another index.
};

/// A sample that was skipped or substituted.
struct BadSample {
  int64_t epoch = 0;
  /// In the dataset of the first reader.
  int64_t index = 0;
  std::string reason;
};

/// The bad samples of the batches that a pipeline has handed over.
struct BadSamples {
  static constexpr size_t kMaxRecent = 1000;

  int64_t count = 0;
  /// The last `kMaxRecent` of them.
  std::vector<BadSample> recent;
};

struct PipelineOptions {
  /// Samples in a batch. A batch that is fed from outside may have fewer.
  int batch_size = 0;
  /// 0 means the CPUs that this process may use.
  int num_threads = 0;
  /// Decides sample order and random numbers. By default it is drawn from the system.
  std::optional<int64_t> seed = std::nullopt;
  /// Batches that are being made or are ready, ahead of the consumer.
  int prefetch_queue_depth = 2;
  /// The GPU, if the graph uses one. By default, the current device of the thread that builds it.
  std::optional<int> device_id = std::nullopt;
  OnError on_error = OnError::Raise;
  /// Past so many bad samples in one epoch, each batch that has one fails.
  int64_t max_bad_samples = 1000;
};

}  // namespace stoker
