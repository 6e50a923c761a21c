#pragma once

#include <stoker/kernels/gpu/context.h>
#include <stoker/kernels/gpu/fast_divisor.h>
#include <stoker/kernels/reduce/reduce_plan.h>

namespace stoker::kernels {

/// One of the axes that lead from one segment to another.
struct OuterAxis {
  FastDivisor extent;
  uint32_t group_stride = 0;
};

/// How a GPU sees a dense tensor: as `count` segments of `rows` by `columns` elements, where the
/// rows are the last reduced axis. So each column of a segment lies within one group.
struct Segments {
  int64_t count = 0;
  int64_t rows = 0;
  int64_t columns = 1;
  /// On the device, innermost first. Null if no two segments share their groups.
  const OuterAxis* outer_axes = nullptr;
};

/// The index in `plan.axes` of the last one that is reduced.
int last_reduced_axis(const ReducePlan& plan);

/// Stages the outer axes, if there is a need.
Segments find_segments(GpuContext& gpu, const ReducePlan& plan);

/// The group of a segment's first column.
constexpr int64_t first_group_of(uint32_t segment, uint32_t columns, const OuterAxis* outer_axes) {
  if (outer_axes == nullptr) {
    return int64_t{segment} * columns;
  }
  uint32_t group = 0;
  for (; segment != 0; ++outer_axes) {
    group += outer_axes->extent.split(segment) * outer_axes->group_stride;
  }
  return group;
}

}  // namespace stoker::kernels
