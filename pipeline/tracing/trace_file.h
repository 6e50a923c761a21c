#pragma once

#include <stoker/pipeline/tracing/recording.h>

#include <filesystem>

namespace stoker {

/// Where a trace will go, in the Trace Event Format's JSON.
class TraceFile {
 public:
  /// Throws `ArgumentError` unless it can be written. The file itself is not touched.
  explicit TraceFile(const std::filesystem::path& path);

  /// Replaces the file, or throws and leaves it as it was. Polls for interrupts.
  void write(const Recorded& recorded) const;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace stoker
