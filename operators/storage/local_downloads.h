#pragma once

#include <stoker/operators/storage/download.h>

namespace stoker::operators {

/// Reads a file of this machine on one of a few threads that do nothing but wait for storage.
void start_local_download(const std::shared_ptr<Download>& download);

}  // namespace stoker::operators
