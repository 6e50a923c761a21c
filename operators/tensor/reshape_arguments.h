#pragma once

#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// The arguments of `reshape` and `reinterpret`, and the shape that they mean for a sample.
struct ReshapeArguments {
  PerSample<std::vector<int64_t>> shape;
  PerSample<std::vector<float>> rel_shape;
  PerSample<std::vector<int64_t>> src_dims;
  std::optional<Layout> layout;
  /// Only `reinterpret` has this argument.
  std::optional<DType> dtype;

  template <class Op>
  static void describe_reshape(Schema<Op>& schema) {
    using Self = ReshapeArguments;
    schema.view()
        .gpu()
        .input("data", "Any dtype and layout.")
        .optional_input("shape_input", "In place of the argument `shape`.")
        .on_host()
        .arg("shape", &Self::shape,
             "The new extents. One may be negative, and is then whatever keeps the size.")
        .arg("rel_shape", &Self::rel_shape,
             "In place of `shape`, a factor for each of the input's extents, or for each that "
             "`src_dims` lists. The products round to nearest. One may be negative, as in `shape`.")
        .arg("src_dims", &Self::src_dims,
             "For each new axis, the input's axis whose extent it takes, or -1 for the extent 1. "
             "No element moves.")
        .arg("layout", &Self::layout,
             "Names for the new axes. By default the input's, if there are as many.");
  }

  void validate() const;
  std::optional<TensorSpec> infer(const InputSpecs& inputs) const;
  Shape new_shape(Sample& sample) const;
};

}  // namespace stoker::operators
