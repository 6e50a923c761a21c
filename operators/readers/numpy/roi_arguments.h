#pragma once

#include <stoker/operators/image/padded_crop_arguments.h>
#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// The region of each array that `readers.numpy` reads. Coordinates round as those of `slice` do.
struct RoiArguments {
  PerSample<std::vector<int64_t>> roi_start;
  PerSample<std::vector<float>> rel_roi_start;
  PerSample<std::vector<int64_t>> roi_end;
  PerSample<std::vector<float>> rel_roi_end;
  PerSample<std::vector<int64_t>> roi_shape;
  PerSample<std::vector<float>> rel_roi_shape;
  std::vector<int64_t> roi_axes;
  OutOfBoundsPolicy out_of_bounds_policy = OutOfBoundsPolicy::Error;
  double fill_value = 0;

  template <class Op>
  static void describe_roi(Schema<Op>& schema) {
    using Self = RoiArguments;
    schema
        .arg("roi_start", &Self::roi_start,
             "Read only a region, with this first index on each of `roi_axes`. By default, 0.")
        .arg("rel_roi_start", &Self::rel_roi_start, "`roi_start` as a fraction of the extent.")
        .arg("roi_end", &Self::roi_end, "The index after the last one. By default, the extent.")
        .arg("rel_roi_end", &Self::rel_roi_end, "`roi_end` as a fraction of the extent.")
        .arg("roi_shape", &Self::roi_shape, "The region's size, in place of `roi_end`.")
        .arg("rel_roi_shape", &Self::rel_roi_shape, "`roi_shape` as a fraction of the extent.")
        .arg("roi_axes", &Self::roi_axes,
             "The axes that the coordinates are for, negative ones counting from the last. By "
             "default, all.")
        .arg("out_of_bounds_policy", &Self::out_of_bounds_policy,
             "Whether a region that reaches outside the array is an error, is padded, or is cut to "
             "fit.")
        .arg("fill_value", &Self::fill_value,
             "What the \"pad\" policy writes. The output's dtype must be able to hold it.");
  }

  void validate_roi() const;
  /// Throws unless the arguments suit an output like this.
  void check_roi(DType dtype, int rank) const;

  bool has_roi() const;
  bool roi_is_constant() const;

  /// The region of an array of `extents`, which reaches outside it only when padding. `sample` may
  /// be null if the region is constant.
  Box roi(Sample* sample, const Shape& extents) const;

  /// The region's shape, as far as it is known from `extents`, some of which may be unknown.
  Shape roi_extents(const Shape& extents) const;

 private:
  Shape axes_of_roi(int rank) const;
  std::array<const PerSampleBase*, 6> bounds() const {
    return {&roi_start, &rel_roi_start, &roi_end, &rel_roi_end, &roi_shape, &rel_roi_shape};
  }
};

}  // namespace stoker::operators
