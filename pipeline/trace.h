#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace stoker {

class TraceSession;

/// Records what every pipeline of this process does, as a JSON file that Perfetto opens. There may
/// be one at a time. A forked child records nothing, and leaves the file to its parent.
class Trace {
 public:
  static constexpr int64_t kDefaultMaxEvents = 1'000'000;

  /// Starts recording, and stops after `max_events`, of about 100 bytes each. Throws
  /// `ArgumentError` if `file` cannot be written or another trace is being recorded.
  explicit Trace(const std::filesystem::path& file, int64_t max_events = kDefaultMaxEvents);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  /// Calls `finish`, and turns its error into a warning.
  ~Trace();

  /// Stops recording and writes the file, whole or not at all. Warns if the trace was cut. Later
  /// calls do nothing.
  void finish();

 private:
  std::unique_ptr<TraceSession> session_;
};

}  // namespace stoker
