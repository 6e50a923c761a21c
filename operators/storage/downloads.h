#pragma once

#include <stoker/operators/storage/download.h>

namespace stoker::operators {

/// Starts bringing `extents` into memory, and returns at once. Neighbours become one transfer.
/// Failures wait for whoever reads the bytes.
Fetches start_downloads(std::vector<Extent> extents);

/// A download in this thread's `FetchScope` that covers `extent`, or null.
std::shared_ptr<Download> find_download(const Extent& extent);

}  // namespace stoker::operators
