#include <stoker/operators/readers/file_root.h>

#include <stoker/core/strings.h>
#include <stoker/operators/readers/zip_root.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/remote.h>

#include <filesystem>

namespace stoker::operators {
namespace {

class FolderRoot final : public FileRoot {
 public:
  explicit FolderRoot(std::string location) : location_(std::move(location)) {}

  const std::string& location() const override { return location_; }

  std::string name_of(const std::string& path) const override {
    return std::string(public_name(path.empty() ? location_ : join_location(location_, path)));
  }

  std::unique_ptr<FolderTree> tree() override {
    return is_remote(location_) ? tree_of_paths(list_remote_tree(location_))
                                : local_tree(location_);
  }

  bool has_file(const std::string& path) const override {
    // A cell of a list may be any URL, such as that of a picture's source. It is not visited.
    if (is_remote(path)) {
      return false;
    }
    try {
      return DataFile(join_location(location_, path)).size() >= 0;
    } catch (const Error&) {
      return false;
    }
  }

  void read(int64_t /*index*/, const std::string& path, Allocate allocate) const override {
    read_whole_file(join_location(location_, path), allocate);
  }

  void add_extent(int64_t /*index*/, const std::string& path,
                  std::vector<Extent>& extents) const override {
    extents.push_back({join_location(location_, path)});
  }

 private:
  std::string location_;
};

/// The length of the start of `location` that names a file, or nothing.
std::optional<size_t> archive_in(const std::string& location) {
  const std::string_view name = public_name(location);
  if (is_remote(location)) {
    // Only its name can tell, and a host may be called so too.
    const size_t path = name.find('/', name.find("//") + 2);
    const size_t suffix = (lower_case(name) + '/').find(".zip/", path);
    return suffix == std::string::npos ? std::nullopt : std::optional(suffix + 4);
  }
  std::error_code ignored;
  std::filesystem::path path = location;
  while (path.has_relative_path() && !exists(path, ignored)) {
    path = path.parent_path();
  }
  return is_regular_file(path, ignored) ? std::optional(path.native().size()) : std::nullopt;
}

}  // namespace

std::unique_ptr<FileRoot> open_file_root(const std::string& location) {
  const std::optional<size_t> end = archive_in(location);
  if (!end) {
    return std::make_unique<FolderRoot>(location);
  }
  const size_t query = public_name(location).size();
  return open_zip_root(location.substr(0, *end) + location.substr(query),
                       location.substr(*end, query - *end));
}

}  // namespace stoker::operators
