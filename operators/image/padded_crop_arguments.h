#pragma once

#include <stoker/operators/image/crop_arguments.h>

namespace stoker::operators {

// So that argument-dependent lookup finds it for enumerations of this namespace.
using stoker::to_string;

/// What becomes of a window that is larger than the image.
enum class OutOfBoundsPolicy { Error, Pad, TrimToShape };

std::span<const EnumName> enum_names(OutOfBoundsPolicy);

/// The part of a window that lies inside an image. It may be empty.
struct Overlap {
  Overlap(const Box& window, const Shape& image);

  Box in_image;
  Box in_window;
};

/// Throws unless `dtype` can hold this one of the `fill_values`.
void check_fill_value(double value, DType dtype);

/// Writes `part` of a window that starts at `origin` in the first input, converting to the dtype of
/// `out`. Outside the input it writes `fill`: nothing for zero, one value, or one for each of the
/// window's indices along `channel_axis`.
void copy_window(Sample& sample, const Coordinates& origin, const Box& part,
                 std::span<const double> fill, int channel_axis, const TensorView& out);

/// The shape rules of `crop` and `crop_mirror_normalize`, whose window may be larger than the
/// image.
struct PaddedCropArguments : CropArguments {
  OutOfBoundsPolicy out_of_bounds_policy = OutOfBoundsPolicy::Error;
  std::vector<double> fill_values = {0.0};

  template <class Schema>
  static void describe(Schema& schema) {
    using Self = PaddedCropArguments;
    CropArguments::describe(schema);
    schema
        .arg("out_of_bounds_policy", &Self::out_of_bounds_policy,
             "Whether a window larger than the image is an error, is padded, or is cut to fit.")
        .arg(
            "fill_values", &Self::fill_values,
            "What the \"pad\" policy writes, as it is: one value, or one per channel. The output's "
            "dtype must be able to hold it.")
        .hints({"image_type"});
  }

  /// The input's layout. Without one it is "HW", "HWC", "DHWC" or "FDHWC" by rank, except that
  /// three axes and a window with a depth make "DHW".
  Layout input_layout(const TensorSpec& in) const;

  /// The window as a tensor of `dtype`, with the extents that are known.
  TensorSpec infer_window(const TensorSpec& in, DType dtype) const;

  /// This sample's window in the first input, which reaches outside it only when padding.
  Box window(Sample& sample, const Layout& layout) const;

  /// Throws unless `fill_values` suits an image with `channels`, which may be `kUnknownExtent`, and
  /// to which the operator adds channels up to `padded_channels`.
  void check_fill_count(int64_t channels, int64_t padded_channels) const;

  /// Zero unless padding, and for added channels that `fill_values` does not reach.
  double fill_value(int64_t channel) const;
};

}  // namespace stoker::operators
