#include <stoker/operators/readers/folder_tree.h>

#include <stoker/core/error.h>
#include <stoker/core/hash.h>
#include <stoker/core/strings.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace stoker::operators {
namespace {

// The system's limit on a path's length gives local folders much the same.
constexpr size_t kDeepestNesting = 256;

class LocalTree final : public FolderTree {
 public:
  explicit LocalTree(std::string root) : root_(std::move(root)) {}

  FolderContents list(const std::string& folder) override { return list_folder(path_of(folder)); }
  FolderId id(const std::string& folder) const override { return folder_id(path_of(folder)); }

  std::vector<FolderId> root_and_above() const override {
    std::vector<FolderId> ids = {folder_id(root_)};
    std::error_code ignored;  // The folders above may be out of reach, and so out of harm's way.
    for (std::filesystem::path path = canonical(root_, ignored); path.has_relative_path();) {
      path = path.parent_path();
      ids.push_back(folder_id(path));
    }
    return ids;
  }

 private:
  std::string path_of(const std::string& folder) const {
    return folder.empty() ? root_ : root_ / folder;
  }

  std::filesystem::path root_;
};

class PathTree final : public FolderTree {
 public:
  explicit PathTree(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      add(path);
    }
  }

  FolderContents list(const std::string& folder) override {
    FolderContents contents = std::move(folders_[folder]);
    std::ranges::sort(contents.folders);
    std::ranges::sort(contents.files);
    contents.files.erase(std::ranges::unique(contents.files).begin(), contents.files.end());
    return contents;
  }

  FolderId id(const std::string& folder) const override {
    return {folder.size(), hash_bytes(folder)};
  }
  std::vector<FolderId> root_and_above() const override { return {id("")}; }

 private:
  void add(const std::string& path) {
    const std::vector<std::string_view> parts = split_text(path, '/');
    require(parts.size() <= kDeepestNesting, excerpt(path), " lies more than ", kDeepestNesting,
            " folders deep, which is the limit");
    std::string folder;
    FolderContents* contents = &folders_[folder];
    for (const std::string_view part : std::span(parts).first(parts.size() - 1)) {
      if (is_clutter(part)) {
        return;
      }
      const auto [inner, is_new] = folders_.try_emplace(folder.append(part).append("/"));
      if (is_new) {
        contents->folders.emplace_back(part);
      }
      contents = &inner->second;
    }
    if (!parts.back().empty() && !is_clutter(parts.back())) {
      contents->files.emplace_back(parts.back());
    }
  }

  std::unordered_map<std::string, FolderContents> folders_;
};

}  // namespace

std::unique_ptr<FolderTree> local_tree(std::string root) {
  return std::make_unique<LocalTree>(std::move(root));
}

std::unique_ptr<FolderTree> tree_of_paths(const std::vector<std::string>& paths) {
  return std::make_unique<PathTree>(paths);
}

}  // namespace stoker::operators
