#pragma once

#include <stoker/pipeline/constant.h>
#include <stoker/pipeline/data_node.h>

#include <initializer_list>

namespace stoker {

/// The value of a keyword argument: a constant, or a node that gives one value per sample.
class ArgumentValue {
 public:
  ArgumentValue(DataNode node) : value_(std::move(node)) {}
  ArgumentValue(Constant constant) : value_(std::move(constant)) {}
  ArgumentValue(Tensor tensor) : value_(Constant(std::move(tensor))) {}
  ArgumentValue(const Layout& layout) : ArgumentValue(std::string(layout.names())) {}

  template <Element T>
  ArgumentValue(T number) : ArgumentValue(numbers(&number, Shape{})) {}

  template <NamedEnum Enum>
  ArgumentValue(Enum item) : ArgumentValue(std::string(to_string(item))) {}

  /// A string or a path.
  template <class Text>
    requires std::constructible_from<std::string, const Text&>
  ArgumentValue(const Text& text) : value_(Constant(std::string(text))) {}

  template <class Item>
  ArgumentValue(const std::vector<Item>& items) : value_(list(std::span(items))) {}

  template <class Item>
  ArgumentValue(std::initializer_list<Item> items) : value_(list(std::span(items))) {}

  /// For a list that mixes integers and floats.
  ArgumentValue(std::initializer_list<double> items) : value_(list(std::span(items))) {}

  /// Exactly one of these two is not null.
  const DataNode* node() const { return std::get_if<DataNode>(&value_); }
  const Constant* constant() const { return std::get_if<Constant>(&value_); }

 private:
  template <Element T>
  static Tensor numbers(const T* values, const Shape& shape) {
    return Tensor::copy_of({reinterpret_cast<const std::byte*>(values), dtype_of<T>, shape});
  }

  template <class Item>
  static Constant list(std::span<const Item> items) {
    if constexpr (Element<Item>) {
      return numbers(items.data(), Shape{std::ssize(items)});
    } else {
      return std::vector<std::string>(items.begin(), items.end());
    }
  }

  std::variant<Constant, DataNode> value_;
};

struct Argument {
  std::string name;
  ArgumentValue value;
};

using Arguments = std::vector<Argument>;

}  // namespace stoker
