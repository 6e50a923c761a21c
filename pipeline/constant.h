#pragma once

#include <stoker/pipeline/tensor.h>

#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace stoker {

/// A constant argument as the user gave it. Numbers, lists and arrays are all tensors, and the
/// value of an enumeration is its name or its number.
using Constant = std::variant<Tensor, std::string, std::vector<std::string>>;

// Readers of constants. Each throws an `ArgumentError` that says what it found instead.

const Tensor& numbers_of(const Constant& constant);
const std::string& string_of(const Constant& constant);
/// One string counts as a list of one.
std::vector<std::string> strings_of(const Constant& constant);
int enum_value_of(const Constant& constant, std::span<const EnumName> names);

/// Throws unless `values` is a single number.
void check_scalar(const ConstTensorView& values);
/// Throws unless at most one axis of `values` is longer than 1.
void check_list(const ConstTensorView& values);

double real_at(const ConstTensorView& values, int64_t index);
/// Accepts a float that is whole.
int64_t integer_at(const ConstTensorView& values, int64_t index, int64_t least, int64_t most);
int enum_value_at(const ConstTensorView& values, int64_t index, std::span<const EnumName> names);

/// A type that one element of an argument can have.
template <class T>
concept Number =
    std::same_as<T, bool> || std::signed_integral<T> || std::floating_point<T> || NamedEnum<T>;

template <Number T>
T number_at(const ConstTensorView& values, int64_t index) {
  if constexpr (NamedEnum<T>) {
    return static_cast<T>(enum_value_at(values, index, enum_names(T{})));
  } else if constexpr (std::signed_integral<T>) {
    using Limits = std::numeric_limits<T>;
    return static_cast<T>(integer_at(values, index, Limits::min(), Limits::max()));
  } else {
    return static_cast<T>(real_at(values, index));
  }
}

// `read_constant` has one overload for each type that an operator's argument can have.

template <Number T>
void read_constant(const Constant& constant, T& field) {
  if constexpr (NamedEnum<T>) {
    field = static_cast<T>(enum_value_of(constant, enum_names(T{})));
  } else {
    check_scalar(numbers_of(constant).view());
    field = number_at<T>(numbers_of(constant).view(), 0);
  }
}

/// One number counts as a list of one.
template <Number T>
void read_constant(const Constant& constant, std::vector<T>& field) {
  if constexpr (NamedEnum<T>) {
    if (!std::holds_alternative<Tensor>(constant)) {
      field.clear();
      for (const std::string& name : strings_of(constant)) {
        read_constant(Constant(name), field.emplace_back());
      }
      return;
    }
  }
  const ConstTensorView values = numbers_of(constant).view();
  check_list(values);
  field.resize(values.size());
  for (size_t index = 0; index < field.size(); ++index) {
    field[index] = number_at<T>(values, index);
  }
}

void read_constant(const Constant& constant, std::string& field);
void read_constant(const Constant& constant, std::vector<std::string>& field);
void read_constant(const Constant& constant, Layout& field);
void read_constant(const Constant& constant, Tensor& field);

template <class T>
void read_constant(const Constant& constant, std::optional<T>& field) {
  read_constant(constant, field.emplace());
}

}  // namespace stoker
