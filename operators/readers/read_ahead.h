#pragma once

#include <stoker/operators/storage/extent.h>
#include <stoker/pipeline/reader_arguments.h>

namespace stoker::operators {

/// Appends the extents that reading a sample will ask for. It does no I/O.
using ExtentsOf = std::function<void(int64_t index, std::vector<Extent>& extents)>;

/// For a reader's `prepare`. Has its samples fetched ahead of the decoders if `read_ahead` says so,
/// or else if `location`, which stands for the dataset, is slow.
void offer_read_ahead(ReaderArguments& reader, const std::string& location, ExtentsOf extents_of);

}  // namespace stoker::operators
