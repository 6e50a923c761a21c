#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace stoker::operators {

/// The most bytes in one sample, or in any file that is read whole.
constexpr int64_t kMaxSampleBytes = int64_t{4} << 30;

/// Tells one state of a file's contents from another.
struct FileVersion {
  int64_t size = 0;
  /// A hash of its time of modification or its ETag, or 0 if a server gives neither.
  uint64_t stamp = 0;

  friend bool operator==(const FileVersion&, const FileVersion&) = default;
};

/// Some bytes of a file.
struct Extent {
  std::string location;
  /// What the file must still be. Without it, the extent is the whole file as it is now.
  std::optional<FileVersion> version;
  int64_t offset = 0;
  int64_t size = 0;
};

}  // namespace stoker::operators
