#include <stoker/operators/transforms/transform_arguments.h>

namespace stoker::operators {

struct CropTransform : TransformOperator<CropTransform> {
  PerSample<std::vector<float>> from_start = std::vector{0.0F};
  PerSample<std::vector<float>> from_end = std::vector{1.0F};
  PerSample<std::vector<float>> to_start = std::vector{0.0F};
  PerSample<std::vector<float>> to_end = std::vector{1.0F};
  bool absolute = false;

  static void describe(Schema<CropTransform>& schema) {
    schema
        .doc(
            "Returns the matrix that maps one box onto another, for `warp_affine` or "
            "`coord_transform`. Corners are (x, y, ...), or one value for all coordinates.")
        .arg("from_start", &CropTransform::from_start, "The corner that goes to `to_start`.")
        .arg("from_end", &CropTransform::from_end, "The corner that goes to `to_end`.")
        .arg("to_start", &CropTransform::to_start, "Where `from_start` goes.")
        .arg("to_end", &CropTransform::to_end, "Where `from_end` goes.")
        .arg("absolute", &CropTransform::absolute,
             "Swap a start that lies after its end, so that nothing is mirrored.");
    describe_input(schema);
  }

  std::array<const PerSampleBase*, 4> arguments() const {
    return {&from_start, &from_end, &to_start, &to_end};
  }

  Affine make(const FrameValues& values, int64_t given_dimensions) const {
    const std::array corners{values(from_start), values(from_end), values(to_start),
                             values(to_end)};
    Affine mapping(
        dimensions_of({corners[0].size(), corners[1].size(), corners[2].size(), corners[3].size()},
                      given_dimensions));
    const auto corner = [&](std::string_view name, int index) {
      const auto unit = static_cast<float>(index % 2);
      return point_of(name, corners[index].empty() ? std::span(&unit, 1) : corners[index],
                      mapping.dimensions());
    };
    TransformPoint from[] = {corner("from_start", 0), corner("from_end", 1)};
    TransformPoint to[] = {corner("to_start", 2), corner("to_end", 3)};
    for (int axis = 0; axis < mapping.dimensions(); ++axis) {
      require(from[0][axis] != from[1][axis], "'from_start' and 'from_end' are both ",
              from[0][axis], " in coordinate ", axis, "; the box must not be empty");
      for (TransformPoint* box : {from, to}) {
        if (absolute && box[0][axis] > box[1][axis]) {
          std::swap(box[0][axis], box[1][axis]);
        }
      }
      mapping.at(axis, axis) = (to[1][axis] - to[0][axis]) / (from[1][axis] - from[0][axis]);
    }
    return mapping.taking(from[0], to[0]);
  }
};

template OperatorSchema schema_of<CropTransform>(std::string_view);

}  // namespace stoker::operators
