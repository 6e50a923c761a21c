#pragma once

#include <stoker/operators/readers/shards/contents.h>

namespace stoker::operators {

/// Finds a shard's entries, or recalls them from an earlier scan. Throws `DataError`, with the
/// file's name, if it is not of the format at all.
ShardContents scan_shard(const DataFile& file, const ShardFormat& format);

/// Takes them from the text of an index file instead, unless the shard is compressed. Throws
/// `DataError` if the index is malformed or stale.
ShardContents read_shard_index(const DataFile& file, const ShardFormat& format,
                               const std::string& index_location);

/// Calls `parse` with the blank-separated fields of each line that has any. Its errors get the
/// line.
void for_each_index_line(std::string_view text,
                         FunctionRef<void(std::span<const std::string_view> fields)> parse);

/// A field of an index that must be a number from 0 to 2^60.
int64_t index_number(std::string_view field);

}  // namespace stoker::operators
