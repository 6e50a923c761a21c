#include <stoker/core/error.h>
#include <stoker/operators/jpeg_index.h>
#include <stoker/operators/readers/name_filter.h>
#include <stoker/operators/storage/folder.h>

#include <filesystem>
#include <set>

namespace stoker::jpeg_index {
namespace {

std::vector<File> find_jpeg_files(const std::string& root, const BuildOptions& options) {
  const operators::NameFilter filter({"*.jpg", "*.jpeg"}, /*case_sensitive=*/false);
  std::vector<File> files;
  // Links may lead to a folder twice, or in a circle.
  std::set<operators::FolderId> seen;
  for (std::vector<std::filesystem::path> pending = {root}; !pending.empty();) {
    const std::filesystem::path folder = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(operators::folder_id(folder)).second) {
      continue;
    }
    const operators::FolderContents contents = operators::list_folder(folder);
    for (const std::string& name : contents.files) {
      if (filter.matches(name)) {
        files.push_back({.path = folder / name});
      }
    }
    for (auto name = contents.folders.rbegin(); name != contents.folders.rend(); ++name) {
      pending.push_back(folder / *name);
    }
    if (options.progress) {
      options.progress(0, -1);
    }
  }
  require(!files.empty(), "there is no *.jpg or *.jpeg file under \"", root,
          "\"; for files with other names, give a list of their paths");
  return files;
}

}  // namespace

BuildReport build(const std::string& path, const BuildOptions& options) {
  require(path.find('\0') == std::string::npos, "the path has a NUL in its name");
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  require(exists(status), "cannot index \"", path, "\": ", error.message());
  return build(is_directory(status) ? find_jpeg_files(path, options) : std::vector<File>{{path}},
               options);
}

}  // namespace stoker::jpeg_index
