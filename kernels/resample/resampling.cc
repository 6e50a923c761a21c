#include <stoker/core/error.h>
#include <stoker/kernels/resample/resampling.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace stoker::kernels {
namespace {

/// Far beyond any image, and small enough that positions convert to integers.
constexpr float kFarthestPosition = 0x1p48F;

/// The axis that DALI resamples first, going by its estimate of the work. It measures positions on
/// the other axes from the part of the input that they cover, which decides ties differently.
int axis_measured_from_zero(std::span<const ResampleAxis> axes,
                            std::span<const AxisFilter> filters) {
  constexpr float kCostPerTap[] = {1.4F, 1.0F, 1.2F};  // Width, height, depth.
  constexpr float kCostPerPixel = 3;
  const int count = static_cast<int>(axes.size());

  std::array order = {0, 1, 2};  // Counted from the width.
  float least_cost = std::numeric_limits<float>::infinity();
  int best = 0;
  do {
    std::array<double, Resampling::kMaxAxes> extents = {1, 1, 1};
    for (int axis = 0; axis < count; ++axis) {
      extents[axis] = static_cast<double>(filters[axis].covered_input().size);
    }
    float cost = 0;
    for (int pass = 0; pass < count; ++pass) {
      const int axis = count - 1 - order[pass];
      extents[axis] = static_cast<double>(axes[axis].out_extent);
      const double pixels = extents[0] * extents[1] * extents[2];
      const auto taps = static_cast<float>(pixels * static_cast<double>(filters[axis].support()));
      cost += kCostPerTap[order[pass]] * taps + kCostPerPixel * static_cast<float>(pixels);
    }
    if (cost < least_cost) {
      least_cost = cost;
      best = count - 1 - order[0];
    }
  } while (std::next_permutation(order.begin(), order.begin() + count));
  return best;
}

}  // namespace

Resampling::Resampling(const Shape& in_shape, int first_axis, std::span<const ResampleAxis> axes)
    : output_shape_(in_shape), first_axis_(first_axis), axis_count_(static_cast<int>(axes.size())) {
  require(axis_count_ >= 2 && axis_count_ <= kMaxAxes && first_axis >= 0 &&
              first_axis + axis_count_ <= in_shape.rank(),
          "cannot resample ", axis_count_, " axes of shape ", in_shape, " from axis ", first_axis,
          "; give two or three of its axes");
  for (int i = 0; i < axis_count_; ++i) {
    require(axes[i].in_extent == in_shape[first_axis + i], "axis ", first_axis + i, " of shape ",
            in_shape, " is described as having extent ", axes[i].in_extent);
    require(
        std::abs(axes[i].start) < kFarthestPosition && std::abs(axes[i].end) < kFarthestPosition,
        "cannot resample the range from ", axes[i].start, " to ", axes[i].end,
        "; give positions near the image");
    output_shape_[first_axis + i] = axes[i].out_extent;
  }
  if (output_shape_.volume() == 0) {
    return;
  }
  require(in_shape.volume() > 0, "cannot make an image of shape ", output_shape_,
          " from an empty one of shape ", in_shape);

  for (int i = 0; i < axis_count_; ++i) {
    filters_[i] = AxisFilter(axes[i], i == axis_count_ - 1);
  }
  const int exempt = axis_measured_from_zero(axes, filters_);
  for (int i = 0; i < axis_count_; ++i) {
    if (i != exempt) {
      filters_[i].measure_from_covered_input();
    }
  }

  const auto growth = [&](int i) {
    return static_cast<double>(axes[i].out_extent) /
           static_cast<double>(std::max<int64_t>(filters_[i].covered_input().size, 1));
  };
  constexpr double kLopsided = 8;
  prefers_width_first_ =
      growth(axis_count_ - 2) > kLopsided && growth(axis_count_ - 1) < 1 / kLopsided;
  prefers_depth_first_ = growth(0) <= 1;
}

Box Resampling::input_box(const Box& out_box) const {
  require(out_box.is_inside(output_shape_), "the region ", out_box,
          " lies outside the resampled shape ", output_shape_);
  if (out_box.shape.volume() == 0) {
    return Box::whole(Shape::filled(output_shape_.rank(), 0));
  }
  Box box = out_box;
  for (int i = 0; i < axis_count_; ++i) {
    const int axis = first_axis_ + i;
    const Run run = filters_[i].input_for({out_box.start[axis], out_box.shape[axis]});
    box.start[axis] = run.start;
    box.shape[axis] = run.size;
  }
  return box;
}

}  // namespace stoker::kernels
