#pragma once

#include <stoker/kernels/reduce/fold_loops.h>
#include <stoker/kernels/reduce/reduce.h>

// How a reduction is computed, on any device.

namespace stoker::kernels {

constexpr bool is_extreme(Reduction reduction) {
  return reduction == Reduction::Min || reduction == Reduction::Max;
}

constexpr bool takes_mean(Reduction reduction) {
  return reduction == Reduction::Variance || reduction == Reduction::StdDev;
}

constexpr bool takes_root(Reduction reduction) {
  return reduction == Reduction::RootMeanSquare || reduction == Reduction::StdDev;
}

/// Whether the result is exact, and wraps around.
bool is_integer_sum(const ReduceTask& task);

/// What to gather from groups of `size` elements.
Fold fold_of(const ReduceTask& task, int64_t size);

/// The number of elements in each group. Throws as `ReduceTask::check` does.
int64_t checked_group_size(const ReduceTask& task);

}  // namespace stoker::kernels
