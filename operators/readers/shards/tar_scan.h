#pragma once

#include <stoker/operators/readers/shards/contents.h>

namespace stoker::operators {

/// Lists a tar archive with libarchive, without reading its members' data.
void scan_tar(Scanner& scanner, ShardContents& contents);

}  // namespace stoker::operators
