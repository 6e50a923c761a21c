#pragma once

#include <stoker/core/image_types.h>
#include <stoker/kernels/resample/axis_filter.h>
#include <stoker/operators/image/resize_window.h>
#include <stoker/pipeline/per_sample.h>

#include <optional>

namespace stoker::operators {

/// The axes of a tensor that are resized: H and W, or D, H and W.
struct ResizedAxes {
  /// An input with no layout is taken as HW, HWC, FHWC or FDHWC. Throws if it has no such axes.
  explicit ResizedAxes(const TensorSpec& in);

  Shape extents_of(const Shape& shape) const { return shape.slice(first, first + count); }

  /// The layout of those axes alone.
  Layout names() const { return layout.names().substr(first, count); }

  Layout layout;
  int first = 0;
  int count = 0;
};

inline constexpr const char* kResizedImagesDoc =
    "uint8, int16, uint16, float16, bfloat16 or float32, in a layout with the axes HW or DHW, such "
    "as HWC, CHW, FHWC or CDHW.";

/// The base of operators that resample their first input into their first output. Call `describe`
/// from the operator's own.
struct ResizeFilterArguments {
  static constexpr int64_t kMaxOutputElements = int64_t{1} << 31;

  PerSample<Interp> interp_type = Interp::Linear;
  PerSample<Interp> min_filter = Interp::Linear;
  PerSample<Interp> mag_filter = Interp::Linear;
  bool antialias = true;
  std::optional<DType> dtype;

  template <class Schema>
  static void describe(Schema& schema) {
    using Self = ResizeFilterArguments;
    schema
        .arg("interp_type", &Self::interp_type,
             "The filter. Triangular is another name for linear.")
        .arg("min_filter", &Self::min_filter, "Overrides `interp_type` on axes that shrink.")
        .arg("mag_filter", &Self::mag_filter, "Overrides `interp_type` on the other axes.")
        .arg("antialias", &Self::antialias,
             "Widen the filter on axes that shrink, so that every input pixel counts. It has no "
             "effect on the nearest-neighbour filter.")
        .arg("dtype", &Self::dtype, "The output's dtype: the input's, by default, or float32.")
        .hints({"minibatch_size", "temp_buffer_hint"});
  }

  /// Throws if the known extents pass `kMaxOutputElements`.
  static void check_output_size(const Shape& shape);

  /// Axis `index` of `window`, with the filter that the arguments choose for it.
  kernels::ResampleAxis resampled_axis(Sample& sample, int64_t in_extent,
                                       const ResizeWindow& window, int index) const;

  /// The spec of `in` with `extents` on its resized axes.
  TensorSpec resized_spec(const TensorSpec& in, const Shape& extents) const;

  /// Declares the output, whose regions each read only the input that they need.
  void output_resized(Sample& sample, const ResizedAxes& axes, const ResizeWindow& window) const;
};

}  // namespace stoker::operators
