#include <stoker/operators/define.h>
#include <stoker/operators/tensor/exact_values.h>

namespace stoker::operators {

struct Shapes {
  DType dtype = DType::Int64;

  static void describe(Schema<Shapes>& schema) {
    schema.doc("Gives each sample's extents, as a list.")
        .gpu()
        .moves_axes()
        .input("data", "Any dtype and layout.")
        .elements_unread()
        .arg("dtype", &Shapes::dtype, "The output's dtype, which must hold the extents.")
        .alias("type", "dtype");
  }

  void validate() const {
    require(is_integer(dtype) || dtype == DType::Float32 || dtype == DType::Float64, "'dtype' is ",
            dtype,
            ", which is too coarse for extents; choose an integer dtype, "
            "float32 or float64");
  }

  TensorSpec infer(const TensorSpec& in) const { return {dtype, {in.rank()}}; }

  void run(Sample& sample) const {
    const Shape& shape = sample.input_shape(0);
    const ConstTensorView extents{
        reinterpret_cast<const std::byte*>(shape.begin()), DType::Int64, {shape.rank()}};
    const TensorView converted = sample.storage().tensor(dtype, extents.shape);
    convert_exactly(extents, converted, "the extent", Fractions::Refuse);
    sample.output_constant(0, converted);
  }
};

template OperatorSchema schema_of<Shapes>(std::string_view);

}  // namespace stoker::operators
