#pragma once

#include <stoker/pipeline/per_sample.h>

#include <vector>

namespace stoker::operators {

/// How a window's position becomes a whole number of pixels.
enum class CropRounding { Round, Truncate, Even };

std::span<const EnumName> enum_names(CropRounding);

/// The base of operators that cut out a window of a given size. Call `describe` and `validate` from
/// the operator's own. A `layout` must have the axes H and W; the depth is along D, or else F.
struct CropArguments {
  PerSample<std::vector<float>> crop;
  PerSample<float> crop_d = 0.0F;
  PerSample<float> crop_h = 0.0F;
  PerSample<float> crop_w = 0.0F;
  PerSample<float> crop_pos_x = 0.5F;
  PerSample<float> crop_pos_y = 0.5F;
  PerSample<float> crop_pos_z = 0.5F;
  CropRounding rounding = CropRounding::Round;

  template <class Schema>
  static void describe(Schema& schema) {
    using Self = CropArguments;
    schema
        .arg("crop", &Self::crop,
             "The window's size, as (height, width) or (depth, height, width). Fractions are "
             "dropped, and a size below 1 keeps the whole axis.")
        .arg("crop_d", &Self::crop_d,
             "The window's depth, or its number of frames. Needs `crop_h` and `crop_w`.")
        .arg("crop_h", &Self::crop_h, "The window's height. With `crop_w`, it replaces `crop`.")
        .arg("crop_w", &Self::crop_w, "The window's width. With `crop_h`, it replaces `crop`.")
        .arg("crop_pos_x", &Self::crop_pos_x,
             "Where the window lies, from 0 (at the left edge) to 1 (at the right edge).")
        .arg("crop_pos_y", &Self::crop_pos_y, "Likewise, from the top to the bottom.")
        .arg("crop_pos_z", &Self::crop_pos_z, "Likewise, from the first plane to the last.")
        .arg("rounding", &Self::rounding,
             "How the window's corner becomes whole. \"round\" takes halves away from zero, and "
             "\"even\" to the even neighbour, as torchvision's CenterCrop does.");
  }

  void validate() const;

  /// Whether the window is known to have a depth before any sample is seen.
  bool crops_depth() const;

  /// The window's shape for inputs of `shape`, with `kUnknownExtent` where it is not yet known.
  Shape crop_extents(const Shape& shape, const Layout& layout) const;

  /// This sample's window. It reaches outside `shape` along axes where it is the larger.
  Box crop_window(Sample& sample, const Shape& shape, const Layout& layout) const;
};

}  // namespace stoker::operators
