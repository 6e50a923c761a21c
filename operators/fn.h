#pragma once

#include <stoker/pipeline/argument.h>

#include <array>
#include <source_location>
#include <utility>

// Builds graphs in C++. Operators and arguments have their Python names:
//
//   auto [jpegs, labels] = fn<2>("readers.file", {{"file_root", root}});
//   auto images = fn("resize", fn("decoders.image", jpegs), {{"size", {224, 224}}});
//
// A mistake throws `ArgumentError` from the call that makes it.

namespace stoker {

/// An operator's positional inputs: one node, or several in braces.
struct Inputs {
  Inputs(DataNode node) : nodes{std::move(node)} {}
  Inputs(std::initializer_list<DataNode> list) : nodes(list) {}
  // A template, or `{{"name", "value"}}` could be taken for a pair of iterators.
  template <std::same_as<DataNode> Item>
  Inputs(std::vector<Item> list) : nodes(std::move(list)) {}

  std::vector<DataNode> nodes;
};

/// Calls an operator of the default registry, which must have `output_count` outputs.
std::vector<DataNode> call_operator(std::string_view name, Inputs inputs, Arguments arguments,
                                    size_t output_count, std::source_location where);

/// Calls the operator `name`. Returns its output, or an array if there are `Outputs` of them.
template <size_t Outputs = 1>
auto fn(std::string_view name, Inputs inputs, Arguments arguments = {},
        std::source_location where = std::source_location::current()) {
  auto outputs = call_operator(name, std::move(inputs), std::move(arguments), Outputs, where);
  if constexpr (Outputs == 1) {
    return DataNode(std::move(outputs.front()));
  } else {
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return std::array{std::move(outputs[Index])...};
    }(std::make_index_sequence<Outputs>());
  }
}

/// For an operator without inputs.
template <size_t Outputs = 1>
auto fn(std::string_view name, Arguments arguments = {},
        std::source_location where = std::source_location::current()) {
  return fn<Outputs>(name, std::vector<DataNode>{}, std::move(arguments), where);
}

/// A node or a plain number in an expression. A number counts as int32 or float32 when types are
/// promoted, but keeps its exact value.
struct Operand {
  Operand(DataNode node, std::source_location line = std::source_location::current())
      : value(std::move(node)), where(line) {}

  template <class T>
    requires std::is_arithmetic_v<T>
  Operand(T number, std::source_location line = std::source_location::current())
      : value(widen(number)), where(line) {}

  ArgumentValue value;
  std::source_location where;

 private:
  template <class T>
  static auto widen(T number) {
    if constexpr (std::floating_point<T>) {
      return static_cast<double>(number);
    } else if constexpr (std::same_as<T, bool>) {
      return number;
    } else {
      require(std::in_range<int64_t>(number), "the number ", number, " does not fit in int64");
      return static_cast<int64_t>(number);
    }
  }
};

// Elementwise, with broadcasting, as in Python: `/` gives a floating-point result, and a comparison
// gives a node of bools.
DataNode operator+(const Operand& a, const Operand& b);
DataNode operator-(const Operand& a, const Operand& b);
DataNode operator*(const Operand& a, const Operand& b);
DataNode operator/(const Operand& a, const Operand& b);
DataNode operator%(const Operand& a, const Operand& b);
DataNode operator==(const Operand& a, const Operand& b);
DataNode operator!=(const Operand& a, const Operand& b);
DataNode operator<(const Operand& a, const Operand& b);
DataNode operator<=(const Operand& a, const Operand& b);
DataNode operator>(const Operand& a, const Operand& b);
DataNode operator>=(const Operand& a, const Operand& b);
DataNode operator&(const Operand& a, const Operand& b);
DataNode operator|(const Operand& a, const Operand& b);
DataNode operator^(const Operand& a, const Operand& b);
DataNode operator+(const Operand& a);
DataNode operator-(const Operand& a);
DataNode operator~(const Operand& a);

/// The functions of Python's `stoker.math`, and `floordiv` for its `//`.
namespace math {

DataNode abs(const Operand& x);
DataNode fabs(const Operand& x);
DataNode floor(const Operand& x);
DataNode ceil(const Operand& x);
DataNode sqrt(const Operand& x);
DataNode rsqrt(const Operand& x);
DataNode cbrt(const Operand& x);
DataNode exp(const Operand& x);
DataNode log(const Operand& x);
DataNode log2(const Operand& x);
DataNode log10(const Operand& x);
DataNode sin(const Operand& x);
DataNode cos(const Operand& x);
DataNode tan(const Operand& x);
DataNode asin(const Operand& x);
DataNode acos(const Operand& x);
DataNode atan(const Operand& x);
DataNode sinh(const Operand& x);
DataNode cosh(const Operand& x);
DataNode tanh(const Operand& x);
DataNode asinh(const Operand& x);
DataNode acosh(const Operand& x);
DataNode atanh(const Operand& x);
DataNode atan2(const Operand& y, const Operand& x);
DataNode pow(const Operand& base, const Operand& exponent);
DataNode fpow(const Operand& base, const Operand& exponent);
DataNode floordiv(const Operand& a, const Operand& b);
DataNode min(const Operand& a, const Operand& b);
DataNode max(const Operand& a, const Operand& b);
DataNode clamp(const Operand& value, const Operand& lo, const Operand& hi);

}  // namespace math
}  // namespace stoker
