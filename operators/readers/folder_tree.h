#pragma once

#include <stoker/operators/storage/folder.h>

#include <memory>

namespace stoker::operators {

/// Folders and files, wherever they are. A folder is named from the root, with a final slash, and
/// the root itself is "".
class FolderTree {
 public:
  virtual ~FolderTree() = default;

  /// Each folder is asked for once at most.
  virtual FolderContents list(const std::string& folder) = 0;
  /// Equal for two names that lead to the same folder.
  virtual FolderId id(const std::string& folder) const = 0;
  /// Of the root, and of the folders that hold it.
  virtual std::vector<FolderId> root_and_above() const = 0;
};

/// The folder at `root` on this machine.
std::unique_ptr<FolderTree> local_tree(std::string root);

/// The tree that these relative paths make. One that ends in a slash is a folder.
std::unique_ptr<FolderTree> tree_of_paths(const std::vector<std::string>& paths);

}  // namespace stoker::operators
