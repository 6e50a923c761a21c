#include <stoker/pipeline/constant.h>

#include <algorithm>
#include <cmath>

namespace stoker {
namespace {

std::string describe(const Constant& constant) {
  if (const auto* text = std::get_if<std::string>(&constant)) {
    return concat("the string \"", text->substr(0, 80), '"');
  }
  return std::holds_alternative<Tensor>(constant) ? "numeric data" : "a list of strings";
}

std::vector<std::string> names_of(std::span<const EnumName> names) {
  std::vector<std::string> list;
  for (const EnumName& entry : names) {
    list.emplace_back(entry.name);
  }
  return list;
}

}  // namespace

const Tensor& numbers_of(const Constant& constant) {
  if (const auto* numbers = std::get_if<Tensor>(&constant)) {
    return *numbers;
  }
  throw ArgumentError("expected a number or numbers, but got ", describe(constant));
}

const std::string& string_of(const Constant& constant) {
  if (const auto* text = std::get_if<std::string>(&constant)) {
    return *text;
  }
  throw ArgumentError("expected a string, but got ", describe(constant));
}

std::vector<std::string> strings_of(const Constant& constant) {
  if (const auto* list = std::get_if<std::vector<std::string>>(&constant)) {
    return *list;
  }
  // An empty list arrives as a tensor, since nothing tells what it is a list of.
  const auto* numbers = std::get_if<Tensor>(&constant);
  if (numbers != nullptr && numbers->view().size() == 0) {
    return {};
  }
  return {string_of(constant)};
}

int enum_value_of(const Constant& constant, std::span<const EnumName> names) {
  if (const auto* numbers = std::get_if<Tensor>(&constant)) {
    check_scalar(numbers->view());
    return enum_value_at(numbers->view(), 0, names);
  }
  const std::string& name = string_of(constant);
  const auto match = std::ranges::find(names, name, &EnumName::name);
  if (match != names.end()) {
    return match->value;
  }
  const std::vector<std::string> choices = names_of(names);
  const std::string nearest = nearest_name(name, choices);
  throw ArgumentError("expected one of ", choices, ", but got ", describe(constant),
                      nearest.empty() ? "" : concat("; did you mean \"", nearest, "\"?"));
}

void check_scalar(const ConstTensorView& values) {
  require(values.size() == 1, "expected one number, but got an array of shape ", values.shape);
}

void check_list(const ConstTensorView& values) {
  const auto long_axes = std::ranges::count_if(values.shape, [](int64_t n) { return n > 1; });
  require(long_axes <= 1, "expected a list of numbers, but got an array of shape ", values.shape);
}

double real_at(const ConstTensorView& values, int64_t index) { return values.get<double>(index); }

int64_t integer_at(const ConstTensorView& values, int64_t index, int64_t least, int64_t most) {
  const double real = real_at(values, index);
  require(real == std::trunc(real), "expected a whole number, but got ", real, "; round it");
  const auto value = values.get<int64_t>(index);
  const bool saturated = values.dtype != DType::Int64 && (real >= 0x1p63 || real < -0x1p63);
  if (saturated || value < least || value > most) {
    throw ArgumentError("expected a number from ", least, " to ", most, ", but got ",
                        saturated ? concat(real) : concat(value));
  }
  return value;
}

int enum_value_at(const ConstTensorView& values, int64_t index, std::span<const EnumName> names) {
  const double value = real_at(values, index);
  for (const EnumName& entry : names) {
    if (entry.value == value) {
      return entry.value;
    }
  }
  throw ArgumentError("expected one of ", names_of(names), ", but got ", value);
}

void read_constant(const Constant& constant, std::string& field) { field = string_of(constant); }

void read_constant(const Constant& constant, std::vector<std::string>& field) {
  field = strings_of(constant);
}

void read_constant(const Constant& constant, Layout& field) { field = Layout(string_of(constant)); }

void read_constant(const Constant& constant, Tensor& field) { field = numbers_of(constant); }

}  // namespace stoker
