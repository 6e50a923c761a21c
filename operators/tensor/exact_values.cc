#include <stoker/operators/tensor/exact_values.h>

#include <stoker/kernels/elementwise/fit.h>

namespace stoker::operators {

void refuse_value(std::string_view what, double value, DType dtype) {
  throw ArgumentError(what, " ", value, " does not fit in ", dtype,
                      "; choose another value or a wider dtype");
}

void convert_exactly(const ConstTensorView& from, const TensorView& to, std::string_view what,
                     Fractions fractions) {
  const kernels::FittingRange range(from.dtype, to.dtype);
  const bool must_be_whole = fractions == Fractions::Refuse && is_integer(to.dtype);
  const int64_t count = from.size();
  for (int64_t index = 0; index < count; ++index) {
    const auto value = from.get<double>(index);
    if (!range.is_everything() && !range.contains(from, index)) {
      refuse_value(what, value, to.dtype);
    }
    require(!must_be_whole || value == std::trunc(value), what, " ", value, " does not fit in ",
            to.dtype, "; choose a whole number or a floating-point dtype");
    visit_dtype(to.dtype, [&]<class T>() { to.values<T>()[index] = from.get<T>(index); });
  }
}

Tensor exact_scalar(const std::optional<Tensor>& argument, int otherwise, DType dtype,
                    std::string_view what, Fractions fractions) {
  Tensor scalar = Tensor::allocate(dtype, {});
  if (argument) {
    require(argument->view().size() == 1, what, " must be one number, but has the shape ",
            argument->shape());
    convert_exactly(argument->view(), scalar.mutable_view(), what, fractions);
  } else {
    scalar.mutable_view().set(0, otherwise);
  }
  return scalar;
}

}  // namespace stoker::operators
