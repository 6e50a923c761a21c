#include <stoker/operators/transforms/transform_arguments.h>

#include <cmath>
#include <numbers>

namespace stoker::operators {

struct ShearTransform : TransformOperator<ShearTransform> {
  PerSample<Tensor> shear;
  PerSample<Tensor> angles;
  PerSample<std::vector<float>> center;

  static void describe(Schema<ShearTransform>& schema) {
    schema.doc("Returns the matrix of a shear, for `warp_affine` or `coord_transform`.")
        .arg("shear", &ShearTransform::shear,
             "The matrix's entries off the diagonal, row by row: (xy, yx), or (xy, xz, yx, yz, zx, "
             "zy). xy is what x gains for each unit of y.")
        .arg("angles", &ShearTransform::angles,
             "Instead of `shear`, the angles whose tangents it holds, from -90 to 90 degrees.")
        .arg("center", &ShearTransform::center,
             "The point that stays in place; by default the origin.");
    describe_input(schema);
  }

  void validate() const {
    require(shear.given() != angles.given(), "give exactly one of 'shear' and 'angles'");
  }

  std::array<const PerSampleBase*, 3> arguments() const { return {&shear, &angles, &center}; }

  Affine make(const FrameValues& values, int64_t /*given_dimensions*/) const {
    const ConstTensorView given = values(shear.given() ? shear : angles);
    require(given.size() == 2 || given.size() == 6, shear.given() ? "'shear'" : "'angles'",
            " must have 2 values in two dimensions or 6 in three, but has the shape ", given.shape);
    Affine shearing(given.size() == 2 ? 2 : 3);
    int index = 0;
    for (int row = 0; row < shearing.dimensions(); ++row) {
      for (int column = 0; column < shearing.dimensions(); ++column) {
        if (column != row) {
          shearing.at(row, column) = factor_of(given.get<double>(index++));
        }
      }
    }
    return about_center(shearing, center, values);
  }

 private:
  double factor_of(double value) const {
    if (shear.given()) {
      require(std::isfinite(value), "'shear' must be finite, but has the value ", value);
      return value;
    }
    require(std::abs(value) <= 90, "'angles' must be from -90 to 90 degrees, but has the value ",
            value);
    return std::tan(value * (std::numbers::pi / 180));
  }
};

template OperatorSchema schema_of<ShearTransform>(std::string_view);

}  // namespace stoker::operators
