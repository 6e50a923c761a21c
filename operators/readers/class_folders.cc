#include <stoker/operators/readers/class_folders.h>

#include <stoker/core/error.h>
#include <stoker/core/warning.h>
#include <stoker/operators/storage/folder.h>

#include <filesystem>
#include <set>
#include <utility>

namespace stoker::operators {
namespace {

namespace fs = std::filesystem;

/// Files that are not read, remembered well enough to tell the user.
struct PassedOver {
  int64_t count = 0;
  std::string example;

  void add(const std::string& folder, const std::string& name) {
    if (count++ == 0) {
      example = folder + name;
    }
  }
};

std::string to_string(const PassedOver& files) {
  return concat(files.count, files.count == 1 ? " file (\"" : " files (such as \"", files.example,
                "\")");
}

/// One walk over a dataset. Its folders are named relative to the root, with a final slash.
class Listing {
 public:
  Listing(const std::string& root, const NameFilter& file_filter)
      : root_(root), file_filter_(file_filter) {}

  FileTable list(const NameFilter& class_filter) && {
    FolderContents top = list_folder(root_);
    close_root_and_above();
    std::erase_if(top.folders, [&](const std::string& name) { return closed_.contains(id(name)); });
    if (top.folders.empty()) {
      // The root stands in for a class folder with no name, which only a pattern like "*" matches.
      require(class_filter.matches(""), "dir_filters match none of the folders in \"", root_,
              "\", since it has none");
      add_files("", top.files, 0);
    } else {
      note_loose_files(top.files);
      warn_of_lost_classes(top.broken_links, class_filter);
      add_classes(top.folders, class_filter);
    }

    if (files_.size() == 0) {
      throw ArgumentError("found no files to read in \"", root_, "\": ", why_there_are_none());
    }
    if (loose_.count > 0) {
      warn(
          {concat("readers.file passes over ", to_string(loose_), " beside the class folders of \"",
                  root_, "\". Only a file inside a class folder has a label and is read")});
    }
    return std::move(files_);
  }

 private:
  std::string full_path(const std::string& folder) const { return fs::path(root_) / folder; }
  FolderId id(const std::string& folder) const { return folder_id(full_path(folder)); }

  void close_root_and_above() {
    closed_.insert(folder_id(root_));
    std::error_code ignored;  // The folders above may be out of reach, and so out of harm's way.
    for (fs::path path = fs::canonical(root_, ignored); path.has_relative_path();) {
      path = path.parent_path();
      closed_.insert(folder_id(path));
    }
  }

  void note_loose_files(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (file_filter_.matches(name)) {
        loose_.add("", name);
      }
    }
  }

  void warn_of_lost_classes(const std::vector<std::string>& broken_links,
                            const NameFilter& class_filter) const {
    PassedOver links;
    for (const std::string& name : broken_links) {
      if (class_filter.matches(name)) {
        links.add("", name);
      }
    }
    if (links.count > 0) {
      warn({concat("readers.file passes over ", to_string(links), " in \"", root_,
                   "\": a broken link takes no label, so if it stood for a class folder, the "
                   "labels after it have shifted")});
    }
  }

  void add_classes(std::vector<std::string> names, const NameFilter& class_filter) {
    for (const std::string& name : names) {
      closed_.insert(id(name));
    }
    const std::string first = names.front();
    std::erase_if(names, [&](const std::string& name) { return !class_filter.matches(name); });
    require(!names.empty(), "dir_filters match none of the folders in \"", root_, "\", such as \"",
            first, '"');
    for (const std::string& name : names) {
      std::set<FolderId> visited;
      add_tree(name + '/', num_classes_++, visited);
    }
  }

  // The system's limit on a path's length bounds the recursion.
  void add_tree(const std::string& folder, int32_t label, std::set<FolderId>& visited) {
    const FolderContents contents = list_folder(full_path(folder));
    add_files(folder, contents.files, label);
    for (const std::string& name : contents.folders) {
      const std::string subfolder = folder + name + '/';
      const FolderId target = id(subfolder);
      if (!closed_.contains(target) && visited.insert(target).second) {
        add_tree(subfolder, label, visited);
      }
    }
  }

  void add_files(const std::string& folder, const std::vector<std::string>& names, int32_t label) {
    std::string path;
    for (const std::string& name : names) {
      if (file_filter_.matches(name)) {
        files_.add(path.assign(folder).append(name), label);
      } else {
        unmatched_.add(folder, name);
      }
    }
  }

  std::string why_there_are_none() const {
    if (loose_.count > 0) {
      return concat("its class folders have none, and it has ", to_string(loose_),
                    " beside them. Move each file into its class's folder, or list the files in "
                    "`files` or `file_list`");
    }
    if (unmatched_.count > 0) {
      return concat("it has ", to_string(unmatched_),
                    " that file_filters do not match. Pass patterns that do, or \"*\" for all");
    }
    return concat(num_classes_ > 0 ? "its class folders are empty" : "the folder is empty",
                  ". Expected a folder for each class, as in \"cat/1.jpg\" and \"dog/2.jpg\"");
  }

  const std::string& root_;
  const NameFilter& file_filter_;
  std::set<FolderId> closed_;  // Entering one of these through a link would loop, or mix classes.
  int32_t num_classes_ = 0;
  FileTable files_;
  PassedOver loose_;
  PassedOver unmatched_;
};

}  // namespace

FileTable list_class_folders(const std::string& root, const NameFilter& class_filter,
                             const NameFilter& file_filter) {
  return Listing(root, file_filter).list(class_filter);
}

}  // namespace stoker::operators
