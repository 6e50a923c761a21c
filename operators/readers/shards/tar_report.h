#pragma once

#include <stoker/operators/readers/shards/tar_samples.h>

namespace stoker::operators {

/// Warns of signs that `rules` do not fit the archives: an extension that nothing has, one that
/// differs only in case, or samples with no member to read. Throws if no sample is left at all.
void report_unread_members(std::span<const TarSamples> archives, const ComponentRules& rules);

}  // namespace stoker::operators
