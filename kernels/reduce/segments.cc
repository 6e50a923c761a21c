#include <stoker/kernels/reduce/segments.h>

namespace stoker::kernels {

int last_reduced_axis(const ReducePlan& plan) {
  return plan.rank - (plan.axes[plan.rank - 1].is_reduced() ? 1 : 2);
}

Segments find_segments(GpuContext& gpu, const ReducePlan& plan) {
  const int last = last_reduced_axis(plan);
  Segments segments{1, plan.axes[last].extent, plan.axes[last].stride};
  for (int axis = 1; axis < last; ++axis) {
    segments.count *= plan.axes[axis].extent;
  }
  if (segments.count * segments.columns > plan.groups) {
    const GpuContext::Staged<OuterAxis> staged = gpu.stage<OuterAxis>(last - 1);
    for (int index = 0; index < last - 1; ++index) {
      const ReduceAxis& axis = plan.axes[last - 1 - index];
      staged.host[index] = {FastDivisor(axis.extent), static_cast<uint32_t>(axis.group_stride)};
    }
    segments.outer_axes = staged.device;
  }
  return segments;
}

}  // namespace stoker::kernels
