#pragma once

#include <stoker/operators/readers/shards/contents.h>

namespace stoker::operators {

constexpr int64_t kTarBlock = 512;

/// Its entries are the data of the files, under their names. A link is an entry for its target's
/// data. A fault that is not of one member has no name, or an empty one.
extern const ShardFormat kTarFormat;

/// Whether `block` is the header of a member of `size` bytes.
bool is_tar_header_of(std::string_view block, int64_t size);

}  // namespace stoker::operators
