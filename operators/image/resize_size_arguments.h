#pragma once

#include <stoker/operators/image/resize_window.h>
#include <stoker/pipeline/per_sample.h>

#include <vector>

namespace stoker::operators {

/// The base of operators that take `resize`'s ways of giving a size and a region. Call `describe`
/// and `validate` from the operator's own.
struct ResizeSizeArguments {
  PerSample<std::vector<float>> size;
  PerSample<float> resize_x = 0.0F;
  PerSample<float> resize_y = 0.0F;
  PerSample<float> resize_z = 0.0F;
  PerSample<float> resize_shorter = 0.0F;
  PerSample<float> resize_longer = 0.0F;
  ResizeMode mode = ResizeMode::Default;
  std::vector<float> max_size;
  bool subpixel_scale = true;
  SizeRounding size_rounding = SizeRounding::Round;
  PerSample<std::vector<float>> roi_start;
  PerSample<std::vector<float>> roi_end;
  bool roi_relative = false;

  template <class Schema>
  static void describe(Schema& schema) {
    using Self = ResizeSizeArguments;
    schema
        .arg("size", &Self::size,
             "The output's (height, width) or (depth, height, width), or one value for all. Zero "
             "leaves an extent to `mode`, and a negative one flips its axis.")
        .arg("resize_x", &Self::resize_x, "The width, as in `size`, which it replaces.")
        .arg("resize_y", &Self::resize_y, "The height, likewise.")
        .arg("resize_z", &Self::resize_z, "The depth, likewise. It has no effect on flat images.")
        .arg("resize_shorter", &Self::resize_shorter,
             "The length of the shortest side, with the aspect ratio kept.")
        .arg("resize_longer", &Self::resize_longer,
             "The length of the longest side, with the aspect ratio kept.")
        .arg("mode", &Self::mode,
             "\"default\" scales missing extents by the mean scale of the given ones, and "
             "\"stretch\" leaves them. \"not_larger\" and \"not_smaller\" keep the aspect ratio, "
             "and fit inside the size or cover it.")
        .arg("max_size", &Self::max_size,
             "A limit on each extent, or one for all. It overrides the size asked for, and keeps "
             "the aspect ratio if `mode` does.")
        .arg("subpixel_scale", &Self::subpixel_scale,
             "When an extent has to be rounded, keep the exact scale and adjust the region about "
             "its centre, rather than adjust the scale.")
        .arg("size_rounding", &Self::size_rounding,
             "\"truncate\" rounds extents down and adjusts the scale, as torchvision does. "
             "\"ceil\" rounds them up likewise.")
        .arg("roi_start", &Self::roi_start,
             "Where the region to resize starts, on the axes of `size`. Outside the image, edge "
             "pixels repeat.")
        .arg("roi_end", &Self::roi_end, "Where it ends. An end before the start flips that axis.")
        .arg("roi_relative", &Self::roi_relative,
             "Whether the region is in fractions of the image, not pixels.");
  }

  void validate() const;

  /// The output's extents on the resized axes, with `kUnknownExtent` where samples may differ.
  Shape resized_extents(const Shape& in_extents) const;

  /// This sample's window, which agrees with `resized_extents`.
  ResizeWindow resize_window(Sample& sample, const Shape& in_extents) const;
};

}  // namespace stoker::operators
