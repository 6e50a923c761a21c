#pragma once

#include <stoker/kernels/pad/padding.h>
#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// No tensor is longer, and rounding such an extent up cannot overflow.
inline constexpr int64_t kMaxPaddedExtent = int64_t{1} << 56;

/// Sets `padding.fill` to the argument 'fill_value', which must be one number that `dtype` holds.
void set_fill(const ConstTensorView& value, DType dtype, kernels::Padding& padding);

/// The arguments of `pad`, and the padding that they mean for a sample.
struct PadArguments {
  // Unlike those of `AxisArguments`, these axes may differ between samples.
  PerSample<std::vector<int64_t>> axes;
  std::optional<Layout> axis_names;
  PerSample<std::vector<int64_t>> shape;
  PerSample<std::vector<int64_t>> align;
  PerSample<std::vector<int64_t>> pad_width;
  kernels::PadMode mode = kernels::PadMode::Constant;
  PerSample<Tensor> fill_value;
  /// As `reorder_axes` was given it, if it was.
  std::optional<Shape> axis_order;

  void validate() const;
  TensorSpec infer(const TensorSpec& in) const;

  /// Without `pad_width`, a sample's size depends on the others.
  bool needs_batch() const { return !pad_width.given(); }

  bool reorder_axes(const Shape& order) {
    axis_order = order;
    return true;
  }

  /// `largest` holds the batch's largest extent on each axis, if `needs_batch()`.
  kernels::Padding padding(Sample& sample, const Shape& largest) const;
};

}  // namespace stoker::operators
