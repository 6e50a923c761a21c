#pragma once

#include <stoker/core/image_types.h>
#include <stoker/operators/geometry/canvas.h>

namespace stoker::operators {

/// The axes of a tensor that are warped: H and W, or D, H and W. At most one axis follows them.
struct WarpedAxes {
  /// An input with no layout is taken as HW, HWC, FHWC or FDHWC. Throws if it has no such axes.
  explicit WarpedAxes(const TensorSpec& in);

  Shape extents_of(const Shape& shape) const { return shape.slice(first, first + count); }

  Layout layout;
  int first = 0;
  int count = 0;
};

/// The base of operators that warp their first input. Call `describe` and `validate` from the
/// operator's own.
struct WarpArguments {
  static constexpr int64_t kMaxOutputElements = int64_t{1} << 31;

  CanvasSize size;
  PerSample<double> fill_value;
  PerSample<Interp> interp_type = Interp::Linear;
  std::optional<DType> dtype;

  template <class Schema>
  static void describe(Schema& schema) {
    using Self = WarpArguments;
    schema.gpu()
        .input("images",
               "Any dtype, in a layout that ends in HW or DHW, or in those and channels, such as "
               "HWC, CHW, FHWC or DHWC.")
        .arg("size", &Self::size,
             "The output's (height, width) or (depth, height, width). A constant is rounded, and a "
             "node is rounded down.")
        .arg("fill_value", &Self::fill_value,
             "The value outside the input, which linear interpolation converts to the output's "
             "dtype and then to the input's. Without one, the edge repeats.")
        .arg("interp_type", &Self::interp_type, "Nearest or linear.")
        .arg("dtype", &Self::dtype, "The output's dtype; by default the input's.")
        .alias("output_dtype", "dtype");
  }

  void validate() const;

  /// Without `size`, the output has the input's extents if it `keeps_extents`.
  TensorSpec warped_spec(const TensorSpec& in, bool keeps_extents) const;

  /// This sample's `size`, if there is that argument.
  std::optional<Shape> given_extents(Sample& sample, const WarpedAxes& axes) const;

  /// Calls `visit` with each frame if an argument `is_per_frame`, and otherwise just once.
  static void for_each_distinct_frame(Sample& sample, bool is_per_frame,
                                      FunctionRef<void(const Frame&)> visit);

  /// Declares the output, whose regions each read only the input that they need. `to_input` gives
  /// the transform from the output's (x, y, z) to the input's.
  void output_warped(Sample& sample, const WarpedAxes& axes, const Shape& extents,
                     bool is_per_frame, FunctionRef<Affine(const Frame&)> to_input) const;
};

}  // namespace stoker::operators
