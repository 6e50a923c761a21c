#include <stoker/operators/random/draws.h>

#include <stoker/operators/tensor/shape_argument.h>

namespace stoker::operators {

void Draws::validate() const { to_shape(shape.constant()); }

std::optional<Shape> Draws::infer_shape(const InputSpecs& inputs, int shape_like_input) const {
  if (inputs.size() > shape_like_input) {
    require(!shape.given(), "give 'shape' or an input to copy the shape of, not both");
    return inputs[shape_like_input].shape;
  }
  return infer_shape_argument(inputs, shape);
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
