#pragma once

#include <stoker/operators/readers/file_table.h>
#include <stoker/operators/readers/folder_tree.h>
#include <stoker/operators/readers/name_filter.h>

#include <string>

namespace stoker::operators {

/// Lists a dataset that has one folder for each class, with paths relative to the root of `tree`,
/// which messages call `root`.
///
/// The folders in `root` that pass `class_filter` are labelled from 0 in bytewise order, empty ones
/// too. Each gives its files that pass `file_filter` in bytewise order, and then its subfolders' in
/// the same way. A `root` with no folders is itself class 0. Symbolic links are followed, except
/// those that lead to `root` or above it, from inside a class to a class folder, or to a folder
/// that the class already has. Throws `ArgumentError` if there are no files. Files that
/// `file_filter` leaves out are counted in a warning, unless the user `chose_files`.
LabelledFiles list_class_folders(FolderTree& tree, const std::string& root,
                                 const NameFilter& class_filter, const NameFilter& file_filter,
                                 bool chose_files);

}  // namespace stoker::operators
