#pragma once

#include <stoker/operators/readers/shards/contents.h>

namespace stoker::operators {

constexpr int64_t kTarBlock = 512;

/// Its entries are the data of the files, under their names. A link is an entry for its target's
/// data. An entry with an empty name is a loss of unknown members if it is a fault, and else the
/// start of another archive.
extern const ShardFormat kTarFormat;

/// Whether `block` is the header of a member of `size` bytes.
bool is_tar_header_of(std::string_view block, int64_t size);

/// Whether the name in that header may end in one of these, in any letter case.
bool may_have_extension(std::string_view block, std::span<const std::string> extensions);

}  // namespace stoker::operators
