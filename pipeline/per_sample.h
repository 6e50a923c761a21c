#pragma once

#include <stoker/pipeline/constant.h>
#include <stoker/pipeline/sample.h>

namespace stoker {

/// The part of `PerSample` that does not depend on its type.
class PerSampleBase {
 public:
  /// Whether the user gave this argument, in either form.
  bool given() const { return given_; }
  /// False when it is another node's output.
  bool is_constant() const { return input_ < 0; }
  /// Which input it is, unless it is constant.
  int input() const { return input_; }

 protected:
  /// Runs `read` on this sample's value, and names the argument in any error.
  void read_input(Sample& sample, FunctionRef<void(const ConstTensorView&)> read) const {
    const ConstTensorView values = sample.input(input_);
    try {
      read(values);
    } catch (ArgumentError& error) {
      error.add_context(concat("argument '", name_, "'"));
      throw;
    }
  }

 private:
  template <class Field>
  friend struct FieldTraits;

  std::string_view name_;
  int input_ = -1;
  bool given_ = false;
};

/// An argument that is a constant or another node's output. `T` is a `Number`, a `std::vector` of
/// them or a `Tensor`.
template <class T>
class PerSample : public PerSampleBase {
 public:
  /// With no default. It reads as zero or empty unless `given()`.
  PerSample() = default;
  PerSample(T default_value) : constant_(std::move(default_value)), has_default_(true) {}

  /// The value or the default, if `is_constant()`.
  const T& constant() const { return constant_; }

  /// This sample's value: a number, a `std::span` for a vector, a `ConstTensorView` for a tensor.
  auto operator()(Sample& sample) const {
    if constexpr (std::same_as<T, Tensor>) {
      return is_constant() ? constant_.view() : sample.input(input());
    } else if constexpr (Number<T>) {
      return is_constant() ? constant_ : read_number(sample);
    } else {
      return is_constant() ? std::span(constant_) : read_list<typename T::value_type>(sample);
    }
  }

 private:
  template <class Field>
  friend struct FieldTraits;

  T read_number(Sample& sample) const {
    T value{};
    read_input(sample, [&](const ConstTensorView& values) {
      check_scalar(values);
      value = number_at<T>(values, 0);
    });
    return value;
  }

  template <class Item>
  std::span<const Item> read_list(Sample& sample) const {
    std::span<Item> list;
    read_input(sample, [&](const ConstTensorView& values) {
      check_list(values);
      list = sample.storage().allocate<Item>(values.size());
      for (size_t index = 0; index < list.size(); ++index) {
        list[index] = number_at<Item>(values, index);
      }
    });
    return list;
  }

  T constant_{};
  bool has_default_ = false;
};

/// What is known of an operator's inputs, for an `infer` that needs more than the first.
class InputSpecs {
 public:
  InputSpecs(std::span<const TensorSpec> specs, int positional)
      : specs_(specs), positional_(positional) {}

  /// The number of positional inputs.
  int size() const { return positional_; }
  const TensorSpec& operator[](int index) const { return specs_[index]; }

  /// The spec of an argument that is not constant.
  const TensorSpec& operator[](const PerSampleBase& argument) const {
    return specs_[argument.input()];
  }

 private:
  std::span<const TensorSpec> specs_;
  int positional_;
};

}  // namespace stoker
