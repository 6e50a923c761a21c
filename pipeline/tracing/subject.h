#pragma once

#include <cstdint>
#include <string_view>

namespace stoker {

struct Node;

/// What a stretch of time is spent on.
enum class Activity : uint8_t {
  Executor,       ///< Setting a batch up, and taking it from one stage to the next.
  Stage,          ///< One task of a per-sample stage.
  Reader,         ///< One sample.
  Operator,       ///< One sample, or one region of it.
  BatchOperator,  ///< On the thread that runs it.
  Help,           ///< Another thread's share of a parallel loop.
  HelpWait,       ///< The loop's own thread waits for those shares.
  GpuStage,       ///< Queueing a stage.
  GpuOperator,    ///< Queueing one operator.
  GpuWait,
  Python,      ///< The user's code is called in this process.
  WorkerWait,  ///< A Python source is awaited from worker processes.
  ConsumerWait,
  // These occupy no thread.
  Batch,     ///< From its launch until it is ready.
  Download,  ///< From the request until all bytes have come.
  Worker,    ///< A worker process has a part of a batch.
  StorageWait,
  PythonWait,  ///< For an external operator.
};

/// The activity's category in a trace.
std::string_view to_string(Activity activity);

inline bool occupies_thread(Activity activity) { return activity < Activity::Batch; }

/// What a span of a trace is about. What it refers to must outlive the span.
struct Subject {
  static constexpr int kNone = -1;

  Activity activity = Activity::Executor;
  /// Gives the name and the line, or else `name` does, as "name" or "name (line)".
  const Node* node = nullptr;
  std::string_view name;
  /// Follows the name.
  int stage = kNone;
  int64_t batch = kNone;
  /// The place in the batch, and the index in the first reader's dataset.
  int sample = kNone;
  int64_t index = kNone;
  int64_t elements = kNone;
  int worker = kNone;
};

}  // namespace stoker
