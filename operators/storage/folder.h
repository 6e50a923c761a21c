#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace stoker::operators {

/// Equal for two paths that lead to the same folder.
struct FolderId {
  uint64_t device;
  uint64_t inode;

  friend auto operator<=>(const FolderId&, const FolderId&) = default;
};

/// Throws `ArgumentError` if nothing can be reached at `path`.
FolderId folder_id(const std::string& path);

/// Whether it is a hidden name, or one that file managers and archivers leave behind.
bool is_clutter(std::string_view name);

/// The names directly inside a folder, each list sorted bytewise. A symbolic link counts as what it
/// leads to, and a broken one as a file.
struct FolderContents {
  std::vector<std::string> folders;
  std::vector<std::string> files;
  /// Those of `files` that are links to nothing.
  std::vector<std::string> broken_links;
};

/// Leaves out clutter. Throws `ArgumentError` if the folder cannot be listed.
FolderContents list_folder(const std::string& path);

}  // namespace stoker::operators
