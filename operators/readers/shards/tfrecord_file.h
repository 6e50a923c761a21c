#pragma once

#include <stoker/operators/readers/shards/shard.h>

namespace stoker::operators {

/// Its entries are whole records: a length, its checksum, the data, and the data's checksum.
extern const ShardFormat kTfRecordFormat;

/// Reads an entry into `room`, which has its size, verifies both checksums, and returns the data.
std::string_view read_tfrecord(const Shard& shard, int64_t offset, std::span<char> room);

}  // namespace stoker::operators
