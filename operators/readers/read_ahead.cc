#include <stoker/operators/readers/read_ahead.h>

#include <stoker/operators/storage/downloads.h>
#include <stoker/operators/storage/location.h>

namespace stoker::operators {

void offer_read_ahead(ReaderArguments& reader, const std::string& location, ExtentsOf extents_of) {
  // DALI programs pass False as a matter of course, but no compute thread should wait for a server.
  if (!is_remote(location) && !reader.read_ahead.value_or(is_slow(location))) {
    return;
  }
  reader.fetch = [extents_of = std::move(extents_of)](std::span<const int64_t> indices) {
    std::vector<Extent> extents;
    for (const int64_t index : indices) {
      extents_of(index, extents);
    }
    return start_downloads(std::move(extents));
  };
}

}  // namespace stoker::operators
