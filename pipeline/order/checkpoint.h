#pragma once

#include <stoker/pipeline/order/batch_order.h>

#include <string>

namespace stoker {

/// A position, with all that its meaning depends on, as JSON. It does not name the shard.
std::string write_checkpoint(const Schedule& schedule, const BatchPosition& position);

struct Resumption {
  /// The present one, unless the checkpoint's order or draws are keyed otherwise.
  SchedulePtr schedule;
  BatchPosition position;
};

/// How to go on from a checkpoint. A `Loader` gives its rule, and can read only a loader's. Throws
/// `ArgumentError` that says what differs if samples would be lost, repeated or drawn otherwise.
Resumption read_checkpoint(std::string_view text, const SchedulePtr& present, bool may_adopt_seed,
                           const std::optional<EpochRule>& loader_rule);

/// Epochs are counted up to this, which leaves room to multiply them.
inline constexpr int64_t kMaxEpoch = (int64_t{1} << 31) - 1;

}  // namespace stoker
