#include <stoker/operators/define.h>
#include <stoker/operators/geometry/warp_arguments.h>

namespace stoker::operators {

struct WarpAffine : WarpArguments {
  PerSample<Tensor> matrix;
  bool inverse_map = true;

  static void describe(Schema<WarpAffine>& schema) {
    schema.doc(
        "Applies an affine transform to images or volumes. Points are (x, y) or (x, y, z), with "
        "the origin at the corner of the first pixel. The output has the input's size by default.");
    WarpArguments::describe(schema);
    schema.optional_input("mtx", "Instead of `matrix`. If it is on a GPU, it is downloaded.")
        .on_host()
        .arg("matrix", &WarpAffine::matrix,
             "Of shape (2, 3), or (3, 4) for volumes, or those values in a list. It may have a "
             "value for each frame.")
        .arg("inverse_map", &WarpAffine::inverse_map,
             "Whether the matrix takes points of the output to the input, and not the reverse.");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    require(has_matrix() != (inputs.size() == 2),
            "give the transform in exactly one way: as 'matrix', or as a second input");
    const int dimensions = WarpedAxes(inputs[0]).count;
    if (has_matrix() && matrix.is_constant()) {
      to_input(matrix.constant().view(), dimensions);
    } else {
      const TensorSpec& given = has_matrix() ? inputs[matrix] : inputs[1];
      check_matrix(given.shape.slice(is_sequence(given.layout) ? 1 : 0, given.rank()), dimensions);
    }
    return warped_spec(inputs[0], /*keeps_extents=*/true);
  }

  void run(Sample& sample) const {
    const WarpedAxes axes(sample.input_spec(0));
    const Shape extents =
        given_extents(sample, axes).value_or(axes.extents_of(sample.input_shape(0)));
    const bool is_per_frame =
        has_matrix() ? matrix.is_per_frame(sample) : is_sequence(sample.input_spec(1).layout);
    output_warped(sample, axes, extents, is_per_frame, [&](const Frame& frame) {
      return to_input(has_matrix() ? matrix(frame) : frame.input(1), axes.count);
    });
  }

 private:
  /// An empty list is the same as none.
  bool has_matrix() const {
    return matrix.given() && (!matrix.is_constant() || matrix.constant().view().size() > 0);
  }

  static void check_matrix(const Shape& shape, int dimensions) {
    const TensorSpec given{.shape = shape};
    const Shape wanted = {dimensions, dimensions + 1};
    require(given.admits(wanted) || given.admits({wanted.volume()}), "the matrix for ",
            dimensions == 2 ? "an image" : "a volume", " must have the shape ", wanted, " or be a ",
            "list of ", wanted.volume(), " values, but has the shape ", shape);
  }

  Affine to_input(const ConstTensorView& values, int dimensions) const {
    check_matrix(values.shape, dimensions);
    const Affine transform = Affine::read(values, dimensions);
    return inverse_map ? transform : transform.inverse();
  }
};

template OperatorSchema schema_of<WarpAffine>(std::string_view);

}  // namespace stoker::operators
