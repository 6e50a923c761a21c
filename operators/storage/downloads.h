#pragma once

#include <stoker/operators/storage/download.h>

namespace stoker::operators {

/// Starts bringing `extents` into memory, and returns at once. Neighbours become one transfer, and
/// what is under way already is shared. Failures wait for whoever reads the bytes.
Fetches start_downloads(std::vector<Extent> extents);

/// A download that someone holds and that covers `extent`, or null.
std::shared_ptr<Download> find_download(const Extent& extent);

}  // namespace stoker::operators
