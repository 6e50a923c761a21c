#pragma once

#include <stoker/operators/readers/file_table.h>

#include <functional>
#include <optional>
#include <string>

namespace stoker::operators {

/// What the user says of a list. The rest is worked out from its contents.
struct ListOptions {
  std::optional<std::string> separator;
  std::optional<std::string> encoding;
  std::optional<std::string> path_column;
  std::optional<std::string> label_column;
  std::optional<std::string> path_suffix;
  /// The text of each label, in order.
  std::optional<std::vector<std::string>> label_names;
};

/// Whether a path that a list gives leads to a file. It is asked of a few, to settle doubts.
using PathExists = std::function<bool(const std::string& path)>;

/// Reads the bytes of a list: DALI's, with a path, white space and an integer on each line, or a
/// table. Throws `ArgumentError`, with the line, if it is malformed, empty or ambiguous.
LabelledFiles parse_file_list(std::string bytes, const ListOptions& options,
                              const PathExists& exists);

}  // namespace stoker::operators
