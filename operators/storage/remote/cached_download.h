#pragma once

#include <stoker/operators/storage/remote/recipient.h>
#include <stoker/operators/storage/remote/target.h>

namespace stoker::operators {

/// Gets the extent from the disk cache if it is there, and otherwise puts it there on its way. It
/// returns at once.
void request_through_cache(RemoteTarget target, const Extent& extent, Recipient recipient);

}  // namespace stoker::operators
