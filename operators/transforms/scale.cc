#include <stoker/operators/transforms/transform_arguments.h>

namespace stoker::operators {

struct ScaleTransform : TransformOperator<ScaleTransform> {
  PerSample<std::vector<float>> scale;
  PerSample<std::vector<float>> center;
  std::optional<int> ndim;

  static void describe(Schema<ScaleTransform>& schema) {
    schema.doc("Returns the matrix of a scaling, for `warp_affine` or `coord_transform`.")
        .required_arg("scale", &ScaleTransform::scale,
                      "A factor for each coordinate, as (x, y, ...), or one for all.")
        .arg("center", &ScaleTransform::center,
             "The point that stays in place; by default the origin.")
        .arg("ndim", &ScaleTransform::ndim,
             "The number of coordinates, if no list and no input tells it.");
    describe_input(schema);
  }

  std::array<const PerSampleBase*, 2> arguments() const { return {&scale, &center}; }

  Affine make(const FrameValues& values, int64_t given_dimensions) const {
    const std::span<const float> given = values(scale);
    Affine scaling(
        dimensions_of({given.size(), values(center).size()}, ndim.value_or(given_dimensions)));
    const TransformPoint factors = point_of("scale", given, scaling.dimensions());
    for (int axis = 0; axis < scaling.dimensions(); ++axis) {
      scaling.at(axis, axis) = factors[axis];
    }
    return about_center(scaling, center, values);
  }
};

template OperatorSchema schema_of<ScaleTransform>(std::string_view);

}  // namespace stoker::operators
