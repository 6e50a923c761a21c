#include <stoker/operators/transforms/transform_arguments.h>

namespace stoker::operators {

struct TranslationTransform : TransformOperator<TranslationTransform> {
  PerSample<std::vector<float>> offset;

  static void describe(Schema<TranslationTransform>& schema) {
    schema.doc("Returns the matrix of a translation, for `warp_affine` or `coord_transform`.")
        .required_arg("offset", &TranslationTransform::offset,
                      "What is added to each coordinate, as (x, y, ...).");
    describe_input(schema);
  }

  std::array<const PerSampleBase*, 1> arguments() const { return {&offset}; }

  Affine make(const FrameValues& values, int64_t given_dimensions) const {
    const std::span<const float> offsets = values(offset);
    const Affine identity(dimensions_of({offsets.size()}, given_dimensions));
    return identity.taking(TransformPoint{}, point_of("offset", offsets, identity.dimensions()));
  }
};

template OperatorSchema schema_of<TranslationTransform>(std::string_view);

}  // namespace stoker::operators
