#pragma once

#include <stoker/operators/readers/lists/file_list.h>
#include <stoker/operators/readers/lists/rows.h>

namespace stoker::operators {

/// Where a list keeps its paths and labels.
struct ListLayout {
  char separator = kLastBlank;
  /// Earlier lines are titles and the header.
  int64_t first_line = 1;
  /// Empty if there is none.
  std::vector<std::string> header;
  /// The most cells that a row may have.
  size_t width = 2;
  size_t path_column = 0;
  size_t label_column = 1;
};

/// Works it out from the first rows. Throws `ArgumentError` if they can be read in several ways.
ListLayout find_list_layout(std::string_view text, const ListOptions& options,
                            const PathExists& exists);

/// Whether it ends as the name of a file does: in a dot and a few letters and digits.
bool has_extension(std::string_view cell);

}  // namespace stoker::operators
