#pragma once

#include <stoker/core/shape.h>
#include <stoker/kernels/resample/axis_filter.h>

#include <array>
#include <span>

namespace stoker::kernels {

/// The geometry of one resampling: which input pixels make each output pixel. It holds no pointer
/// to its arguments and knows nothing of element types or devices.
class Resampling {
 public:
  static constexpr int kMaxAxes = 3;

  /// `axes` describes two or three neighbouring axes of `in_shape`, from `first_axis` on. The axes
  /// before and after them, such as frames and channels, are kept as they are. Throws if a position
  /// is not finite, or if there would be output from no input.
  Resampling(const Shape& in_shape, int first_axis, std::span<const ResampleAxis> axes);

  const Shape& output_shape() const { return output_shape_; }
  int first_axis() const { return first_axis_; }
  int axis_count() const { return axis_count_; }

  /// The filter of axis `first_axis() + index`. Meaningless if the output is empty.
  const AxisFilter& filter(int index) const { return filters_[index]; }

  /// The part of the input that `out_box` of the output depends on.
  Box input_box(const Box& out_box) const;

  /// Whether narrowing the rows first saves so much work that it is worth a pass of its own.
  bool prefers_width_first() const { return prefers_width_first_; }

  /// Whether a volume's depth is resampled before its planes.
  bool prefers_depth_first() const { return prefers_depth_first_; }

 private:
  Shape output_shape_;
  std::array<AxisFilter, kMaxAxes> filters_;
  int first_axis_;
  int axis_count_;
  bool prefers_width_first_ = false;
  bool prefers_depth_first_ = false;
};

}  // namespace stoker::kernels
