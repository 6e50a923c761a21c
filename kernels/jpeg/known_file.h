#pragma once

#include <stoker/kernels/jpeg/index.h>

#include <memory>
#include <unordered_map>
#include <vector>

namespace stoker::kernels::jpeg {

/// Names a file by its content: the 128-bit XXH3 hash of all its bytes.
struct FileKey {
  uint64_t low = 0;
  uint64_t high = 0;

  static FileKey of(Bytes file);

  bool operator==(const FileKey&) const = default;

  struct Hash {
    size_t operator()(const FileKey& key) const noexcept { return key.low; }
  };
};

/// What is known of a file that has been read to its end without an error: its index, which is
/// empty if the file is one for libjpeg.
using KnownFile = std::shared_ptr<const std::vector<IndexEntry>>;

using KnownFiles = std::unordered_map<FileKey, KnownFile, FileKey::Hash>;

}  // namespace stoker::kernels::jpeg
