#include <stoker/operators/readers/class_folders.h>

#include <stoker/core/error.h>
#include <stoker/core/warning.h>

#include <algorithm>
#include <set>
#include <utility>

namespace stoker::operators {
namespace {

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
  Listing(FolderTree& tree, const std::string& root, const NameFilter& file_filter)
      : tree_(tree), root_(root), file_filter_(file_filter) {}

  LabelledFiles list(const NameFilter& class_filter, bool chose_files) && {
    FolderContents top = tree_.list("");
    std::ranges::copy(tree_.root_and_above(), std::inserter(closed_, closed_.end()));
    std::erase_if(top.folders,
                  [&](const std::string& name) { return closed_.contains(tree_.id(name + '/')); });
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
    if (unmatched_.count > 0 && !chose_files) {
      warn({concat("readers.file passes over ", to_string(unmatched_), " in \"", root_,
                   "\", not named as images or sounds. 'file_filters' chooses which to read")});
    }
    return {std::move(files_), std::move(class_names_)};
  }

 private:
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
      closed_.insert(tree_.id(name + '/'));
    }
    const std::string first = names.front();
    std::erase_if(names, [&](const std::string& name) { return !class_filter.matches(name); });
    require(!names.empty(), "dir_filters match none of the folders in \"", root_, "\", such as \"",
            first, '"');
    for (const std::string& name : names) {
      std::set<FolderId> visited;
      add_tree(name + '/', static_cast<int32_t>(class_names_.size()), visited);
      class_names_.push_back(name);
    }
  }

  // A tree's depth is bounded, and so is the recursion.
  void add_tree(const std::string& folder, int32_t label, std::set<FolderId>& visited) {
    const FolderContents contents = tree_.list(folder);
    add_files(folder, contents.files, label);
    for (const std::string& name : contents.folders) {
      const std::string subfolder = folder + name + '/';
      const FolderId target = tree_.id(subfolder);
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
    return concat(!class_names_.empty() ? "its class folders are empty" : "the folder is empty",
                  ". Expected a folder for each class, as in \"cat/1.jpg\" and \"dog/2.jpg\"");
  }

  FolderTree& tree_;
  const std::string& root_;
  const NameFilter& file_filter_;
  std::set<FolderId> closed_;  // Entering one of these through a link would loop, or mix classes.
  std::vector<std::string> class_names_;
  FileTable files_;
  PassedOver loose_;
  PassedOver unmatched_;
};

}  // namespace

LabelledFiles list_class_folders(FolderTree& tree, const std::string& root,
                                 const NameFilter& class_filter, const NameFilter& file_filter,
                                 bool chose_files) {
  return Listing(tree, root, file_filter).list(class_filter, chose_files);
}

}  // namespace stoker::operators
