#pragma once

#include <stoker/operators/readers/file_root.h>

namespace stoker::operators {

/// The `folder` in a zip archive. If all that the archive holds is in one folder, which has folders
/// of its own, that is where its classes are looked for.
std::unique_ptr<FileRoot> open_zip_root(const std::string& archive, std::string_view folder);

}  // namespace stoker::operators
