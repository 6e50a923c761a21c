#include "fuzz/argument_values.h"

#include <stoker/core/strings.h>
#include <stoker/pipeline/constant.h>

#include <limits>

#include "support/mutations.h"

namespace stoker::testing {
namespace {

constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr int64_t kSmallIntegers[] = {0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 64, -1, -1, -2, -3};
constexpr int64_t kLargeIntegers[] = {255,       256,       1000,   65536,  1 << 24,    1 << 30,
                                      INT32_MAX, INT32_MIN, -65536, -1000,  1LL << 32,  1LL << 40,
                                      1LL << 56, 1LL << 62, kMost,  -kMost, -kMost - 1, -INT32_MAX};
constexpr double kSmallReals[] = {0, 0.001, 0.1, 0.25, 0.5, 0.9, 1, 1, 1.5, 2, 3, 10, 90, -0.5, -1};
constexpr double kExtremeReals[] = {1e-45, 1e-30, 1e-300, 1e4,       1e7,        2147483648.0,
                                    1e12,  1e19,  3e38,   1e300,     -1e7,       -3e9,
                                    -1e19, -3e38, -1e300, kInfinity, -kInfinity, NAN};

constexpr const char* kLayouts[] = {"",    "HWC",  "CHW",  "HW",   "WH", "C",  "H",   "W",
                                    "WHC", "FHWC", "DHWC", "FCHW", "ft", "tf", "t",   "tc",
                                    "HHH", "xy",   "xyXY", "xyWH", "@",  "F",  "FHW", "DHW"};

void set_awkward_element(const TensorView& values, int64_t index, Dice& dice) {
  const bool is_extreme = dice.one_in(3);
  if (is_floating(values.dtype)) {
    values.set(index, is_extreme ? dice.pick(kExtremeReals) : dice.pick(kSmallReals));
  } else {
    values.set(index, is_extreme ? dice.pick(kLargeIntegers) : dice.pick(kSmallIntegers));
  }
}

std::string bytes_of(const Tensor& values) {
  return {reinterpret_cast<const char*>(values.view().data),
          static_cast<size_t>(values.view().size_bytes())};
}

format::Tensor awkward_numbers(DType dtype, const Shape& shape, Dice& dice) {
  const Tensor values = Tensor::allocate(dtype, shape);
  const int64_t size = shape.volume();
  // Equal elements pass more checks, and make products large.
  const bool are_equal = dice.one_in(3);
  const uint64_t seed = dice.engine();
  for (int64_t index = 0; index < size; ++index) {
    Dice own(seed + (are_equal ? 0 : index));
    set_awkward_element(values.mutable_view(), index, own);
  }
  format::Tensor stored;
  stored.set_dtype(std::string(to_string(dtype)));
  stored.mutable_shape()->Add(shape.begin(), shape.end());
  stored.set_data(bytes_of(values));
  return stored;
}

/// An argument's description quotes the texts that it accepts.
std::string awkward_text(const ArgumentSchema& declared, Dice& dice) {
  if (!declared.type.choices.empty() && !dice.one_in(8)) {
    return std::string(dice.pick(declared.type.choices).name);
  }
  const std::vector<std::string_view> pieces = split_text(declared.doc, '"');
  if (pieces.size() > 2 && !dice.one_in(4)) {
    const std::string_view quoted = pieces[1 + 2 * dice.below(std::ssize(pieces) / 2)];
    if (quoted.find('/') == std::string_view::npos) {
      return std::string(quoted);
    }
  }
  return dice.pick(kLayouts);
}

void nudge_text(std::string& text, Dice& dice) {
  std::string changed = mutated(text, dice.engine);
  const bool may_lead_outside = changed.find('/') != std::string::npos || changed.starts_with("..");
  text = may_lead_outside || text.find('/') != std::string::npos ? "" : std::move(changed);
}

void nudge_numbers(format::Tensor& stored, Dice& dice) {
  DType dtype{};
  read_constant(stored.dtype(), dtype);
  const int64_t size = std::ssize(stored.data()) / size_of(dtype);
  if (size > 0) {
    const Tensor values =
        Tensor::copy_of({reinterpret_cast<const std::byte*>(stored.data().data()), dtype, {size}});
    set_awkward_element(values.mutable_view(), dice.below(size), dice);
    stored.set_data(bytes_of(values));
  }
}

}  // namespace

format::Tensor awkward_tensor(Dice& dice) {
  const DType dtype = dice.one_in(2) ? dice.pick({DType::Float32, DType::Int32, DType::Int64})
                                     : static_cast<DType>(dice.pick(enum_names(DType{})).value);
  Shape shape = Shape::filled(dice.pick({0, 0, 1, 1, 1, 2, 2, 3, 3, 4}), 0);
  for (int64_t& extent : shape) {
    extent = dice.pick({0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 7});
  }
  return awkward_numbers(dtype, shape, dice);
}

void set_awkward_value(format::Argument& argument, const ArgumentSchema& declared, Dice& dice) {
  const bool is_list = declared.type.is_list && !dice.one_in(4);
  const int length = dice.pick({0, 1, 2, 2, 2, 3, 3, 4, 4, 6, 7, 9});
  const auto set_numbers = [&](DType dtype) {
    *argument.mutable_numbers() = awkward_numbers(dtype, is_list ? Shape{length} : Shape{}, dice);
  };
  switch (dice.one_in(16) ? ArgumentKind::Tensor : declared.type.kind) {
    case ArgumentKind::Bool:
      return set_numbers(DType::Bool);
    case ArgumentKind::Integer:
      return set_numbers(DType::Int64);
    case ArgumentKind::Real:
      return set_numbers(DType::Float64);
    case ArgumentKind::Tensor:
      *argument.mutable_numbers() = awkward_tensor(dice);
      return;
    default:
      argument.set_text(awkward_text(declared, dice));
      for (int item = 0; is_list && item < length; ++item) {
        argument.mutable_texts()->add_items(awkward_text(declared, dice));
      }
  }
}

void nudge_value(format::Argument& argument, Dice& dice) {
  if (argument.has_numbers()) {
    nudge_numbers(*argument.mutable_numbers(), dice);
  } else if (const int count = argument.texts().items_size(); count > 0) {
    nudge_text(*argument.mutable_texts()->mutable_items(dice.below(count)), dice);
  } else {
    nudge_text(*argument.mutable_text(), dice);
  }
}

}  // namespace stoker::testing
