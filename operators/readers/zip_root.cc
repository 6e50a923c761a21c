#include <stoker/operators/readers/zip_root.h>

#include <stoker/core/strings.h>
#include <stoker/operators/readers/archive/zip.h>

#include <algorithm>
#include <unordered_map>

namespace stoker::operators {
namespace {

/// Without empty parts and "." parts. A folder keeps its final slash.
std::string plain_path(std::string_view path) {
  std::string plain;
  for (const std::string_view part : split_text(path, '/')) {
    if (!part.empty() && part != ".") {
      plain.append(part).push_back('/');
    }
  }
  plain.resize(plain.size() - (plain.empty() || path.ends_with('/') ? 0 : 1));
  return plain;
}

class ZipRoot final : public FileRoot {
 public:
  ZipRoot(const std::string& archive, std::string_view folder)
      : file_(archive), folder_(plain_path(concat(folder, '/'))) {
    try {
      list_zip(file_, [&](std::string_view name, const ZipMember& member) {
        // As when an archive is extracted, the last of a name wins.
        if (std::string path = plain_path(name); path.starts_with(folder_)) {
          by_path_[std::move(path)] = member;
        }
      });
    } catch (const DataError& error) {
      throw ArgumentError(error.what(),
                          ". 'file_root' takes a folder or a zip archive; for tar "
                          "archives use readers.webdataset");
    }
    require(folder_.empty() || !by_path_.empty(), "the archive \"", file_.name(),
            "\" has no folder ", excerpt(folder_), ". `unzip -l` shows what it has");
  }

  const std::string& location() const override { return file_.location(); }

  std::string name_of(const std::string& path) const override {
    return concat(file_.name(), '/', folder_, path);
  }

  std::unique_ptr<FolderTree> tree() override {
    if (folder_.empty()) {
      folder_ = wrapping_folder();
    }
    return tree_of_paths(paths());
  }

  bool has_file(const std::string& path) const override { return find(path).has_value(); }

  void settle(const FileTable& files) override {
    members_.reserve(files.size());
    for (int64_t index = 0; index < files.size(); ++index) {
      members_.push_back(find(files.path(index)).value_or(kNoMember));
    }
    by_path_ = decltype(by_path_)();
  }

  void read(int64_t index, const std::string& path, Allocate allocate) const override {
    const ZipMember& member = members_[index];
    try {
      if (member.size <= 0) {
        throw DataError(member.size == 0 ? "the file is empty" : "the archive has no such file");
      }
      if (member.size > kMaxSampleBytes) {
        throw DataError("it has ", member.size, " bytes, and the limit is ", kMaxSampleBytes >> 30,
                        " GiB");
      }
      check_zip_member(member);
      read_zip_member(file_, member, allocate(member.size));
    } catch (DataError& error) {
      error.add_context(concat("cannot read \"", name_of(path), '"'));
      throw;
    }
  }

  void add_extent(int64_t index, const std::string& /*path*/,
                  std::vector<Extent>& extents) const override {
    if (members_[index].size > 0) {
      extents.push_back(zip_extent(file_, members_[index]));
    }
  }

 private:
  static constexpr ZipMember kNoMember{.size = -1};

  std::optional<ZipMember> find(const std::string& path) const {
    const auto found = by_path_.find(folder_ + plain_path(path));
    return found == by_path_.end() ? std::nullopt : std::optional(found->second);
  }

  std::vector<std::string> paths() const {
    std::vector<std::string> relative;
    for (const auto& [path, member] : by_path_) {
      if (path.starts_with(folder_)) {
        relative.push_back(path.substr(folder_.size()));
      }
    }
    return relative;
  }

  /// Zipping a dataset's folder puts the folder itself in, and a README may lie beside it.
  std::string wrapping_folder() const {
    const std::unique_ptr<FolderTree> whole = tree_of_paths(paths());
    std::string folder;
    for (std::vector<std::string> inside = whole->list("").folders; inside.size() == 1;) {
      std::string inner = concat(folder, inside[0], '/');
      inside = whole->list(inner).folders;
      folder = inside.empty() ? folder : std::move(inner);
    }
    return folder;
  }

  DataFile file_;
  /// Empty, or with a final slash.
  std::string folder_;
  /// Until it is settled.
  std::unordered_map<std::string, ZipMember> by_path_;
  std::vector<ZipMember> members_;
};

}  // namespace

std::unique_ptr<FileRoot> open_zip_root(const std::string& archive, std::string_view folder) {
  return std::make_unique<ZipRoot>(archive, folder);
}

}  // namespace stoker::operators
