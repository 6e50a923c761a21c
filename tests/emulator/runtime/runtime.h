#pragma once

#include <memory>
#include <mutex>
#include <type_traits>
#include <vector>

#include "emulator/counters.h"
#include "emulator/runtime/errors.h"
#include "emulator/runtime/memory.h"
#include "emulator/runtime/pinned_watch.h"
#include "emulator/runtime/scheduler.h"
#include "emulator/runtime/streams.h"

namespace stoker::emulator {

/// The state behind the API, under one lock.
struct Runtime {
  /// Made at the first call, since the library is preloaded into programs that never use it. Never
  /// destroyed, since programs call CUDA while they exit.
  static Runtime& get();

  /// Whether this process was forked from one that had begun to use CUDA. As with real CUDA, every
  /// call then fails. None takes the lock, whose owner may be gone.
  static bool is_inherited();

  /// Runs what is still queued, so that its faults are not lost.
  static void finish_queued_work();

  std::mutex mutex;
  Memory memory;
  PinnedWatch pinned;
  Streams streams;
  Scheduler scheduler{mutex, memory};
  CallCounts counts;
  bool is_profiling = false;
  std::vector<std::shared_ptr<LaunchProfile>> profiles;
};

/// False if STOKER_EMULATOR_NO_DRIVER is set. Calls then fail as on a machine without a driver.
bool has_driver();

/// This thread's last error.
cudaError_t& last_error();

/// Calls `body` with the runtime locked, and returns the code of its `Refusal`, if any.
cudaError_t call_driver(const std::function<void(Runtime&)>& body);

/// The same, and a failure becomes the last error.
cudaError_t call(const std::function<void(Runtime&)>& body);

/// Stores a result of the API. Refuses a null pointer.
template <typename T>
void give(T* result, const std::type_identity_t<T>& value) {
  require(result != nullptr);
  *result = value;
}

}  // namespace stoker::emulator
