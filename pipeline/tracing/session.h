#pragma once

#include <stoker/core/process.h>
#include <stoker/pipeline/tracing/trace_file.h>

namespace stoker {

/// A recording and its file. Unless it is finished, nothing is written.
class TraceSession {
 public:
  /// Without a file it keeps only totals.
  TraceSession(const std::optional<std::filesystem::path>& file, int64_t max_events);
  TraceSession(const TraceSession&) = delete;
  TraceSession& operator=(const TraceSession&) = delete;
  ~TraceSession();

  /// Stops, writes the file, and warns of a cut. Gives nothing if it is over, or in a forked child.
  Recorded finish();

 private:
  const ProcessStamp process_;
  std::optional<TraceFile> file_;
  std::unique_ptr<Recording> recording_;
};

}  // namespace stoker
