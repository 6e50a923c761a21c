#include <stoker/operators/random/draws.h>

#include <algorithm>

namespace stoker::operators {
namespace {

void check_rank(int64_t rank) {
  require(rank <= kMaxRank, "'shape' has ", rank, " entries, but a sample has at most ", kMaxRank,
          " axes");
}

Shape to_shape(std::span<const int64_t> extents) {
  check_rank(std::ssize(extents));
  require(std::ranges::none_of(extents, [](int64_t extent) { return extent < 0; }),
          "'shape' must not be negative, but is ", extents);
  return Shape(extents);
}

}  // namespace

void Draws::validate() const {
  if (shape.is_constant()) {
    to_shape(shape.constant()).volume();  // Throws if it is too large.
  }
}

std::optional<Shape> Draws::infer_shape(const InputSpecs& inputs, int shape_like_input) const {
  if (inputs.size() > shape_like_input) {
    require(!shape.given(), "give 'shape' or an input to copy the shape of, not both");
    return inputs[shape_like_input].shape;
  }
  if (shape.is_constant()) {
    return to_shape(shape.constant());
  }
  if (!inputs[shape].shape.is_known()) {
    return std::nullopt;
  }
  const int64_t rank = inputs[shape].shape.volume();
  check_rank(rank);
  return Shape::filled(static_cast<int>(rank), kUnknownExtent);
}

std::optional<TensorSpec> Draws::infer_spec(const InputSpecs& inputs, DType dtype) const {
  const std::optional<Shape> known = infer_shape(inputs);
  return known ? std::optional(TensorSpec{dtype, *known}) : std::nullopt;
}

Shape Draws::shape_for(Sample& sample, int shape_like_input) const {
  return sample.input_count() > shape_like_input ? sample.input_shape(shape_like_input)
                                                 : to_shape(shape(sample));
}

}  // namespace stoker::operators
