#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "emulator/runtime/race_detector.h"
#include "emulator/runtime/streams.h"

namespace stoker::emulator {

/// Runs operations as late as CUDA allows, so that whoever fails to wait for one does not get its
/// result by luck. Callers hold the mutex. A fault in an operation ends the process.
class Scheduler {
 public:
  using Work = std::function<void(Footprint&)>;

  Scheduler(std::mutex& mutex, const Memory& memory) : mutex_(mutex), memory_(memory) {}

  void enqueue(Stream& stream, std::string name, Work work);

  /// It gets a thread of its own and no lock, so it may block until the program lets it go on.
  /// It also starts by itself after a while, as the program may wait for it by other means.
  void enqueue_host_function(Stream& stream, std::function<void()> function);
  bool has_host_functions() const { return host_functions_ > 0; }

  /// Runs all that `clock` covers. Lets go of the mutex while it waits for a host function.
  void wait(Clock clock);
  void wait_for_all();

  /// Whether the marker is reached. It does nothing to get there until it is asked several times.
  bool query(Marker& marker);

  /// All operations before this one are done.
  OperationId oldest_queued() const { return queue_.empty() ? newest_ + 1 : queue_.begin()->first; }

 private:
  struct Entry : Operation {
    /// Empty for a host function.
    Work work;
    bool is_awaited = false;
  };

  Entry& add(Stream& stream, std::string name, Work work);
  void drop_finished(Clock& clock) const;
  /// Runs what `clock` covers. Stops at a host function, and then returns false.
  bool advance(const Clock& clock);
  const Operation* find_unordered(const Operation& operation) const;
  void run(const Entry& entry);
  void run_host_function(Entry& entry, const std::function<void()>& function);

  std::mutex& mutex_;
  const Memory& memory_;
  std::condition_variable_any host_function_changed_;
  std::map<OperationId, Entry> queue_;
  OperationId newest_ = 0;
  int host_functions_ = 0;
  RaceDetector races_;
};

}  // namespace stoker::emulator
