#include <stoker/operators/define.h>
#include <stoker/operators/tensor/exact_values.h>

#include <algorithm>

namespace stoker::operators {
namespace {

// A constant is held whole, and copied for each sample when it is a pipeline's output.
constexpr int64_t kMaxFilledElements = int64_t{1} << 28;

Tensor converted(const Tensor& values, DType dtype) {
  if (values.dtype() == dtype) {
    return values;
  }
  Tensor result = Tensor::allocate(dtype, values.shape());
  convert_exactly(values.view(), result.mutable_view(), "the value", Fractions::Round);
  return result;
}

void check_fills(int64_t count, const Shape& shape) {
  if (count != shape.volume()) {
    require(count == 1, "cannot give ", count, " values the shape ", shape,
            "; give one value, or one per element");
    require(shape.volume() <= kMaxFilledElements, "the shape ", shape, " has more than the ",
            kMaxFilledElements, " elements that a constant may be filled to");
  }
}

/// `values` with another shape. A single value fills it.
Tensor reshaped(const Tensor& values, const Shape& shape) {
  if (values.view().size() == shape.volume()) {
    return values.alias(0, values.dtype(), shape, {});
  }
  Tensor result = Tensor::allocate(values.dtype(), shape);
  const std::span<const std::byte> element = values.view().bytes();
  std::byte* next = result.memory().get();
  for (int64_t left = shape.volume(); left > 0; --left) {
    next = std::ranges::copy(element, next).out;
  }
  return result;
}

}  // namespace

struct ConstantSource {
  std::optional<Tensor> given;
  std::optional<Tensor> integers;
  std::optional<Tensor> floats;
  std::optional<DType> dtype;
  std::optional<std::vector<int64_t>> shape;
  Layout layout;
  Tensor value;

  static void describe(Schema<ConstantSource>& schema) {
    schema.doc("Yields the same tensor for every sample.")
        .constant()
        .arg("value", &ConstantSource::given, "A number, a list or an array.")
        .arg("idata", &ConstantSource::integers, "In place of `value`, a flat list of int32.")
        .arg("fdata", &ConstantSource::floats, "In place of `value`, a flat list of float32.")
        .arg("dtype", &ConstantSource::dtype, "The output's dtype. By default, the value's.")
        .arg("shape", &ConstantSource::shape, "The output's shape. A single number fills it.")
        .arg("layout", &ConstantSource::layout, "Names for the axes.");
  }

  void validate() {
    require(given.has_value() + integers.has_value() + floats.has_value() == 1,
            "give exactly one of 'value', 'idata' and 'fdata'");
    if (given) {
      value = converted(*given, dtype.value_or(given->dtype()));
    } else {
      const Tensor& list = integers ? *integers : *floats;
      value = converted(reshaped(list, {list.view().size()}),
                        dtype.value_or(integers ? DType::Int32 : DType::Float32));
    }
    check_fills(value.view().size(), full_shape());
    check_layout(layout, full_shape().rank());
  }

  /// Not sooner, or merely loading a serialized pipeline could take gigabytes.
  void prepare() { value = reshaped(value, full_shape()); }

  Shape full_shape() const { return shape ? Shape(*shape) : value.shape(); }
  TensorSpec infer() const { return {value.dtype(), full_shape(), layout}; }
  void run(Sample& sample) const { sample.output_constant(0, value.view()); }
};

template OperatorSchema schema_of<ConstantSource>(std::string_view);

}  // namespace stoker::operators
