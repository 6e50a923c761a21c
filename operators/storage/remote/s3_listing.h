#pragma once

#include <stoker/operators/storage/remote/target.h>

namespace stoker::operators {

/// One answer to ListObjectsV2, with its keys decoded.
struct S3Page {
  std::vector<std::string> keys;
  std::vector<std::string> prefixes;
  /// Empty on the last page.
  std::string next_token;
};

/// Throws `DataError` if it is not a whole listing.
S3Page parse_s3_page(std::string_view xml);

/// The keys below the target's key as a folder, relative to it. Markers of folders are among them.
std::vector<std::string> list_s3_tree(const RemoteTarget& folder);

}  // namespace stoker::operators
