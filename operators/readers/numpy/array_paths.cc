#include <stoker/operators/readers/numpy/array_paths.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/folder_tree.h>
#include <stoker/operators/readers/lists/list_text.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/remote.h>

#include <algorithm>
#include <set>

namespace stoker::operators {

FileTable find_array_files(const std::string& root, const NameFilter& filter) {
  const std::unique_ptr<FolderTree> tree =
      is_remote(root) ? tree_of_paths(list_remote_tree(root)) : local_tree(root);
  // A link to a folder above the root would bring in the root's neighbours.
  const std::vector<FolderId> above = tree->root_and_above();
  std::set<FolderId> seen(above.begin(), above.end());
  FileTable table;
  std::vector<std::string> pending = {""};
  while (!pending.empty()) {
    const std::string folder = std::move(pending.back());
    pending.pop_back();
    if (!folder.empty() && !seen.insert(tree->id(folder)).second) {
      continue;
    }
    const FolderContents contents = tree->list(folder);
    for (const std::string& name : contents.files) {
      if (filter.matches(name)) {
        table.add(folder + name, 0);
      }
    }
    for (auto name = contents.folders.rbegin(); name != contents.folders.rend(); ++name) {
      pending.push_back(concat(folder, *name, '/'));
    }
  }
  return table;
}

FileTable read_array_list(const std::string& location) {
  const std::string context = concat("the list \"", public_name(location), '"');
  std::string text;
  try {
    text = decode_list(read_whole_file(location), std::nullopt);
  } catch (const DataError& error) {
    throw ArgumentError("'file_list': ", error.what());
  } catch (ArgumentError& error) {
    error.add_context(context);
    throw;
  }
  std::ranges::replace(text, '\r', '\n');
  FileTable table;
  for (const std::string_view line : split_text(text, '\n')) {
    if (const std::string_view path = trim_text(line); !path.empty()) {
      const std::string entry = with_slashes(std::string(path));
      check_location("file_list", entry);
      table.add(entry, 0);
    }
  }
  require(table.size() > 0, context, " names no files. Give one path on each line");
  return table;
}

}  // namespace stoker::operators
