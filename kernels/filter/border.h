#pragma once

#include <stoker/kernels/pad/padding.h>

namespace stoker::kernels {

/// The index that stands for `index` on an axis of `extent`, or -1 for the fill value.
template <class Index>
constexpr Index index_within(Index index, Index extent, PadMode border) {
  if (index >= 0 && index < extent) {
    return index;
  }
  if (border == PadMode::Constant) {
    return -1;
  }
  if (border == PadMode::Edge || extent == 1) {
    return index < 0 ? 0 : extent - 1;
  }
  if (border == PadMode::Wrap) {
    return index < 0 ? extent - 1 - (-1 - index) % extent : index % extent;
  }
  // Counted from the nearer end, each `span` steps cross the axis once.
  const Index skipped = border == PadMode::Reflect ? 1 : 0;
  const Index span = extent - skipped;
  const Index beyond = index < 0 ? -1 - index : index - extent;
  const Index inward = beyond % span + skipped;
  return (index < 0) == (beyond / span % 2 == 0) ? inward : extent - 1 - inward;
}

}  // namespace stoker::kernels
