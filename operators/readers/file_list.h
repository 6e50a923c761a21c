#pragma once

#include <stoker/operators/readers/file_table.h>

#include <string>

namespace stoker::operators {

/// Reads a text file with a file name, white space and an integer label on each line. Names may
/// contain spaces, and are returned as written. Throws `ArgumentError`, with the line, if the list
/// is malformed, empty or unreadable.
FileTable read_file_list(const std::string& path);

}  // namespace stoker::operators
