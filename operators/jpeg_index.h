#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

/// The index that lets JPEG decoders start right at a crop. All pipelines of a process share it.
/// It changes only their speed, never a pixel. Any thread may call these, at any time.
namespace stoker::jpeg_index {

/// Limits the memory for indexes, which is 1 GiB by default. If more is in use, it is all freed.
void set_memory_budget(size_t bytes);

/// Names a directory where processes share and keep indexes, or none if `path` is empty. It is made
/// when first written. Trouble with it costs only speed, and gives one `Warning`.
void set_directory(const std::string& path);

struct Status {
  size_t memory_budget = 0;
  size_t memory_bytes = 0;
  int64_t memory_files = 0;
  std::string directory;  ///< Absolute, or empty.
  uint64_t directory_bytes = 0;
  int64_t directory_files = 0;
};

Status status();

/// Writes the indexes that are queued for the directory. That also happens twice a second, and at
/// exit.
void flush();

/// A file to index.
struct File {
  /// If the contents are given, it is only a name for messages.
  std::string path;
  std::optional<std::span<const uint8_t>> contents = std::nullopt;
};

struct BuildOptions {
  /// Zero means the CPUs that this process may use.
  int num_threads = 0;
  /// Called on the caller's thread, about 20 times a second and at the end. `total` is negative
  /// while a folder is being listed. If it throws, the build stops and keeps what it has done.
  std::function<void(int64_t done, int64_t total)> progress = nullptr;
};

/// Each file is counted once.
struct BuildReport {
  struct BadFile {
    int64_t position = 0;  ///< Among the files that were given or found.
    std::string reason;    ///< Names the file.
  };

  int64_t indexed = 0;
  int64_t already_indexed = 0;
  /// Sound, but the directory could not be written or, without one, the memory was full.
  int64_t not_kept = 0;
  /// Images in other formats, which need no index.
  int64_t not_jpeg = 0;
  /// Those that cannot be read or decoded, in order.
  std::vector<BadFile> bad_files;
};

/// Indexes files ahead of their first decoding: into the directory if there is one, and otherwise
/// into memory.
BuildReport build(std::span<const File> files, const BuildOptions& options = {});

/// The same for one file, or for the *.jpg and *.jpeg files anywhere under a folder.
BuildReport build(const std::string& path, const BuildOptions& options = {});

}  // namespace stoker::jpeg_index
