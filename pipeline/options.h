#pragma once

#include <cstdint>
#include <optional>

namespace stoker {

struct PipelineOptions {
  /// Samples in a batch. A batch that is fed from outside may have fewer.
  int batch_size = 0;
  /// 0 means the CPUs that this process may use.
  int num_threads = 0;
  /// Decides sample order and random numbers. By default it is drawn from the system.
  std::optional<int64_t> seed;
  /// Batches that are being made or are ready, ahead of the consumer.
  int prefetch_queue_depth = 2;
  /// The GPU, if the graph uses one. By default, the current device of the thread that builds it.
  std::optional<int> device_id;
};

}  // namespace stoker
