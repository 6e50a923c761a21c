#include <stoker/operators/tensor/exact_values.h>

namespace stoker::operators {
namespace {

/// Converts one element, and returns whether it fits.
bool store(const ConstTensorView& from, int64_t index, const TensorView& to) {
  const auto value = from.get<double>(index);
  if (is_floating(to.dtype) || to.dtype == DType::Bool) {
    to.set(index, value);
    return to.dtype == DType::Bool || std::isfinite(to.get<double>(index)) == std::isfinite(value);
  }
  if (is_floating(from.dtype) && !(value >= -0x1p63 && value < 0x1p64)) {
    return false;
  }
  if (value < 0) {
    to.set(index, from.get<int64_t>(index));
    return to.get<int64_t>(index) == from.get<int64_t>(index);
  }
  to.set(index, from.get<uint64_t>(index));
  return to.get<uint64_t>(index) == from.get<uint64_t>(index);
}

}  // namespace

void convert_exactly(const ConstTensorView& from, const TensorView& to, std::string_view what,
                     Fractions fractions) {
  const bool must_be_whole = fractions == Fractions::Refuse && is_integer(to.dtype);
  const int64_t count = from.size();
  for (int64_t index = 0; index < count; ++index) {
    const auto value = from.get<double>(index);
    require(store(from, index, to), what, " ", value, " does not fit in ", to.dtype,
            "; choose another value or a wider dtype");
    require(!must_be_whole || value == std::trunc(value), what, " ", value, " does not fit in ",
            to.dtype, "; choose a whole number or a floating-point dtype");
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
