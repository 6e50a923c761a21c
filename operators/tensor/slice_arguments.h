#pragma once

#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// A base for operators that take a slice, given by named arguments or by the positional inputs 1
/// and 2. Relative coordinates are fractions of the extent, and both ends round to nearest.
struct SliceArguments {
  PerSample<std::vector<int64_t>> start;
  PerSample<std::vector<float>> rel_start;
  PerSample<std::vector<int64_t>> end;
  PerSample<std::vector<float>> rel_end;
  PerSample<std::vector<int64_t>> shape;
  PerSample<std::vector<float>> rel_shape;
  PerSample<std::vector<int64_t>> axes;
  std::optional<Layout> axis_names;
  bool normalized_anchor = true;
  bool normalized_shape = true;

  /// Call it after describing the first input.
  template <class Op>
  static void describe_slice(Schema<Op>& schema) {
    using Self = SliceArguments;
    schema.optional_input("anchor", "Where the slice starts, in place of the named arguments.")
        .on_host()
        .optional_input("shape", "The slice's size. It goes with `anchor`.")
        .on_host()
        .arg("start", &Self::start, "The first index on each sliced axis. By default, 0.")
        .arg("rel_start", &Self::rel_start, "`start` as a fraction of the extent.")
        .arg("end", &Self::end, "The index after the last one. By default, the extent.")
        .arg("rel_end", &Self::rel_end, "`end` as a fraction of the extent.")
        .arg("shape", &Self::shape, "The slice's size, in place of `end`.")
        .arg("rel_shape", &Self::rel_shape, "`shape` as a fraction of the extent.")
        .arg("axes", &Self::axes,
             "The axes that the coordinates are for, negative ones counting from the last. Empty "
             "means all. By default W then H. Without a layout, two to four axes are \"HW\", "
             "\"HWC\" "
             "or \"DHWC\", and the default for more is [1, 0].")
        .arg("axis_names", &Self::axis_names, "`axes` as letters of the layout.")
        .arg("normalized_anchor", &Self::normalized_anchor,
             "Whether a floating-point `anchor` input holds fractions of the extent.")
        .arg("normalized_shape", &Self::normalized_shape,
             "Whether a floating-point `shape` input holds fractions of the extent.");
  }

  /// Checks the named arguments against each other.
  void validate_slice() const;

  /// Checks the inputs, and returns the slice's extents as far as they are known before a sample is
  /// seen. `extents` and `layout` are those of the tensor that is sliced, and `is_trimmed` says
  /// that the caller will cut the slice to fit.
  Shape infer_slice(const InputSpecs& inputs, const Shape& extents, const Layout& layout,
                    bool is_trimmed = false) const;

  /// This sample's slice, whole on the other axes. It may be empty or reach outside `extents`.
  Box slice_box(Sample& sample, const Shape& extents, const Layout& layout) const;
};

}  // namespace stoker::operators
