#pragma once

#include <stoker/operators/readers/lists/list_layout.h>

#include <span>

namespace stoker::operators {

/// Whether a header's cell names the column of paths: as `path_column` does, or else as is usual.
bool is_path_heading(std::string_view cell, const ListOptions& options);

/// Sets the two columns of a `layout` that has its header and width. `rows` are the first samples.
/// Throws `ArgumentError` unless exactly one column fits each part.
void choose_columns(ListLayout& layout, std::span<const Row> rows, const ListOptions& options,
                    const PathExists& exists);

}  // namespace stoker::operators
