#include <stoker/operators/readers/shards/record_set.h>

#include <stoker/operators/readers/read_ahead.h>

namespace stoker::operators {

std::string RecordSet::Record::describe() const {
  return concat(shard.file().name(), ", record ", number, " at byte ", span.offset);
}

void RecordSet::open(ReaderArguments& reader, const std::vector<std::string>& locations,
                     const std::vector<std::string>& indexes, const ShardFormat& format) {
  spans_.resize(locations.size());
  shards_ = ShardSet(locations, indexes, format, [&](size_t number, ShardContents& contents) {
    spans_[number] = std::move(contents.entries);
    spans_[number].shrink_to_fit();
    return std::ssize(spans_[number]);
  });
  reader.fingerprint = shards_.fingerprint();
  offer_read_ahead(reader, locations.front(), [this](int64_t index, std::vector<Extent>& extents) {
    const Record record = find(index);
    record.shard.add_extent(record.span, extents);
  });
}

RecordSet::Record RecordSet::find(int64_t index) const {
  const ShardSet::Place place = shards_.find(index);
  return {place.shard, spans_[place.number][place.sample], place.sample};
}

}  // namespace stoker::operators
