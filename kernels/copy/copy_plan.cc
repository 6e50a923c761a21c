#include <stoker/kernels/copy/copy_plan.h>

#include <algorithm>
#include <cstdlib>

namespace stoker::kernels {
namespace {

void insert_by_output_stride(CopyPlan& plan, const CopyAxis& axis) {
  int place = plan.rank++;
  for (; place > 0 && plan.axes[place - 1].out_stride < axis.out_stride; --place) {
    plan.axes[place] = plan.axes[place - 1];
  }
  plan.axes[place] = axis;
}

void merge_adjacent_axes(CopyPlan& plan) {
  for (int index = plan.rank - 1; index > 0; --index) {
    const CopyAxis inner = plan.axes[index];
    CopyAxis& outer = plan.axes[index - 1];
    if (outer.in_stride == inner.in_stride * inner.extent &&
        outer.out_stride == inner.out_stride * inner.extent) {
      outer = {outer.extent * inner.extent, inner.in_stride, inner.out_stride};
      plan.take(index);
    }
  }
}

}  // namespace

CopyPlan::CopyPlan(const std::byte* from, const Strides& in_strides, std::byte* to,
                   const Strides& out_strides, const Shape& shape)
    : in(from), out(to) {
  for (int index = 0; index < shape.rank(); ++index) {
    CopyAxis axis{shape[index], in_strides[index], out_strides[index]};
    if (axis.extent == 1) {
      continue;
    }
    if (axis.out_stride < 0) {
      in += (axis.extent - 1) * axis.in_stride;
      out += (axis.extent - 1) * axis.out_stride;
      axis = {axis.extent, -axis.in_stride, -axis.out_stride};
    }
    insert_by_output_stride(*this, axis);
  }
  merge_adjacent_axes(*this);
}

void CopyPlan::reverse(int index) {
  const auto [extent, in_stride, out_stride] = axes[index];
  in += (extent - 1) * in_stride;
  out += (extent - 1) * out_stride;
  axes[index] = {extent, -in_stride, -out_stride};
}

CopyAxis CopyPlan::take(int index) {
  if (index < 0) {
    return {};
  }
  const CopyAxis axis = axes[index];
  std::copy(axes.begin() + index + 1, axes.begin() + rank, axes.begin() + index);
  --rank;
  return axis;
}

int CopyPlan::denser_input_axis(int64_t stride) const {
  int densest = -1;
  for (int index = 0; index < rank; ++index) {
    const int64_t candidate = std::abs(axes[index].in_stride);
    if (candidate != 0 && candidate < stride) {
      densest = index;
      stride = candidate;
    }
  }
  return densest;
}

int64_t CopyPlan::take_dense_run(int64_t in_element_size, int64_t out_element_size) {
  const bool is_dense = rank > 0 && axes[rank - 1].in_stride == in_element_size &&
                        axes[rank - 1].out_stride == out_element_size;
  return is_dense ? take(rank - 1).extent : 1;
}

}  // namespace stoker::kernels
