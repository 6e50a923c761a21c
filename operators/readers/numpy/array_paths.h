#pragma once

#include <stoker/operators/readers/file_table.h>
#include <stoker/operators/readers/name_filter.h>

// Both throw `ArgumentError` if they cannot list, and give every file the label 0.

namespace stoker::operators {

/// The files that pass `filter` at any depth, relative to `root`: a folder's own in bytewise order,
/// then its folders' in the same way. A folder that several links lead to is listed once.
FileTable find_array_files(const std::string& root, const NameFilter& filter);

/// The paths in a text file that has one on each line.
FileTable read_array_list(const std::string& location);

}  // namespace stoker::operators
