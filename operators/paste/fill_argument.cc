#include <stoker/operators/paste/fill_argument.h>

#include <stoker/operators/tensor/exact_values.h>

#include <cmath>

namespace stoker::operators {
namespace {

void convert_fill(const ConstTensorView& given, const TensorView& converted, const Layout& layout,
                  const Shape& shape) {
  check_list(given);
  if (given.size() != 1) {
    const int axis = layout.find('C');
    require(axis >= 0, "'fill_value' has ", given.size(), " values, but the layout ", layout,
            " has no channels; give one value, or a layout with the axis C");
    require(shape[axis] == given.size() || shape[axis] == kUnknownExtent, "'fill_value' has ",
            given.size(), " values, but there are ", shape[axis],
            " channels; give one for each, or one for all");
  }
  if (!is_floating(given.dtype) || is_floating(converted.dtype)) {
    convert_exactly(given, converted, "'fill_value'", Fractions::Round);
    return;
  }
  for (int64_t index = 0; index < given.size(); ++index) {
    const double whole = std::trunc(given.get<double>(index));
    convert_exactly({reinterpret_cast<const std::byte*>(&whole), DType::Float64, {}},
                    {converted.data + index * size_of(converted.dtype), converted.dtype, {}},
                    "'fill_value'", Fractions::Round);
  }
}

}  // namespace

void FillArgument::check_fill(const TensorSpec& out) const {
  if (fill_value.given() && fill_value.is_constant()) {
    const ConstTensorView given = fill_value.constant().view();
    convert_fill(given, Tensor::allocate(out.dtype, given.shape).mutable_view(), out.layout,
                 out.shape);
  }
}

StridedView FillArgument::fill_view(Sample& sample, const Shape& shape) const {
  static constexpr std::byte kZero{0};
  const TensorSpec& out = sample.output_spec(0);
  const ConstTensorView given =
      fill_value.given() ? fill_value(sample) : ConstTensorView{&kZero, DType::UInt8, {}};
  const TensorView colour = sample.storage().tensor(out.dtype, given.shape);
  convert_fill(given, colour, out.layout, shape);
  Strides strides = Strides::filled(shape.rank(), 0);
  // One value is repeated faster than a pattern.
  const std::span<std::byte> bytes = colour.bytes();
  if (!bytes.empty() &&
      !std::equal(bytes.begin() + size_of(out.dtype), bytes.end(), bytes.begin())) {
    strides[out.layout.find('C')] = size_of(out.dtype);
  }
  return {sample.to_device(colour).data, out.dtype, shape, strides};
}

}  // namespace stoker::operators
