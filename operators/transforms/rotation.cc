#include <stoker/operators/transforms/transform_arguments.h>

namespace stoker::operators {

struct RotationTransform : TransformOperator<RotationTransform> {
  PerSample<float> angle;
  PerSample<std::vector<float>> axis;
  PerSample<std::vector<float>> center;

  static void describe(Schema<RotationTransform>& schema) {
    schema.doc("Returns the matrix of a rotation, for `warp_affine` or `coord_transform`.")
        .required_arg("angle", &RotationTransform::angle,
                      "In degrees, from the x axis towards the y axis, or about `axis` by the "
                      "right-hand rule.")
        .arg("axis", &RotationTransform::axis,
             "A direction (x, y, z) of any length. It makes the transform three-dimensional.")
        .arg("center", &RotationTransform::center,
             "The point that stays in place; by default the origin.");
    describe_input(schema);
  }

  std::array<const PerSampleBase*, 3> arguments() const { return {&angle, &axis, &center}; }

  Affine make(const FrameValues& values, int64_t /*given_dimensions*/) const {
    const Affine rotation = axis.given() ? Affine::rotation(values(angle), values(axis))
                                         : Affine::rotation(values(angle));
    return about_center(rotation, center, values);
  }
};

template OperatorSchema schema_of<RotationTransform>(std::string_view);

}  // namespace stoker::operators
