#pragma once

#include <stoker/operators/detection/crop_windows.h>
#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// The arguments of `random_bbox_crop` that say which windows to try.
struct CropWindowArguments {
  std::optional<std::vector<float>> scaling;
  std::optional<std::vector<float>> aspect_ratio;
  PerSample<std::vector<int32_t>> crop_shape;
  PerSample<std::vector<int32_t>> input_shape;
  Layout shape_layout;

  template <class Op>
  static void describe_windows(Schema<Op>& schema) {
    using Self = CropWindowArguments;
    schema
        .arg("scaling", &Self::scaling,
             "The least and the most that each side of the window may be, over the image's. By "
             "default, 1.")
        .arg("aspect_ratio", &Self::aspect_ratio,
             "The least and the most of the window's x over y, and for volumes optionally of x "
             "over z and y over z too. By default, 1. Without `input_shape`, that is the image's "
             "own ratio.")
        .arg("crop_shape", &Self::crop_shape,
             "A fixed size in pixels, instead of `scaling` and `aspect_ratio`. It needs "
             "`input_shape`, and the anchor and shape are then in pixels.")
        .arg("input_shape", &Self::input_shape, "The image's size in pixels.")
        .arg("shape_layout", &Self::shape_layout,
             R"(The order of `crop_shape` and `input_shape`. By default "WH" or "WHD".)");
  }

  void validate_windows() const;
  /// Throws unless the arguments suit boxes of 2 or 3 dimensions.
  void check_windows(int dimensions) const;

  ScaledWindows scaled_windows(Sample& sample, int dimensions) const;
  FixedWindows fixed_windows(Sample& sample, int dimensions) const;

 private:
  PixelSize size_from(std::string_view name, std::span<const int32_t> values, int dimensions) const;
};

}  // namespace stoker::operators
