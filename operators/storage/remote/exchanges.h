#pragma once

#include <stoker/operators/storage/remote/recipient.h>
#include <stoker/operators/storage/remote/target.h>

// What can be asked of a server. Each function returns at once.

namespace stoker::operators {

/// The most bytes in an answer that does not say beforehand how many it has.
constexpr int64_t kMaxUndeclaredBytes = int64_t{1} << 30;

void request_version(RemoteTarget target, Recipient recipient);

/// All of a file, which must be neither empty nor a web page in its place.
void request_file(RemoteTarget target, Recipient recipient);

/// A page of a listing.
void request_page(RemoteTarget target, Recipient recipient);

/// Exactly these bytes, of a file that must still have this version.
void request_range(RemoteTarget target, const FileVersion& version, int64_t offset, int64_t size,
                   Recipient recipient);

}  // namespace stoker::operators
