#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::operators {

/// A dataset's paths and labels. A path is stored as its difference from the one before, so the
/// folders that neighbours share cost almost nothing, however long their names.
class FileTable {
 public:
  /// Appends a file. `path` must not contain a NUL byte.
  void add(std::string_view path, int32_t label);

  /// Replaces each label `n` by `labels[n]`.
  void renumber(std::span<const int32_t> labels);

  /// Gives back the spare capacity left by adding.
  void shrink_to_fit();

  int64_t size() const { return static_cast<int64_t>(labels_.size()); }
  std::string path(int64_t index) const;
  int32_t label(int64_t index) const { return labels_[static_cast<size_t>(index)]; }

 private:
  // Each group starts with a whole path, which bounds the work of a look-up.
  static constexpr int64_t kGroupSize = 16;

  // For each file: one byte that counts the bytes shared with the previous path, the rest, a NUL.
  std::string records_;
  std::vector<size_t> group_starts_;
  std::vector<int32_t> labels_;
  std::string last_path_;
};

struct LabelledFiles {
  FileTable files;
  /// By label. Empty if the labels are only numbers.
  std::vector<std::string> class_names;
};

}  // namespace stoker::operators
