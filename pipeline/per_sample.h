#pragma once

#include <stoker/pipeline/constant.h>
#include <stoker/pipeline/frame.h>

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
  /// Runs `read` on this sample's value, or on its `frame`'s, and names the argument in any error.
  void read_input(Sample& sample, const Frame* frame,
                  FunctionRef<void(const ConstTensorView&)> read) const {
    const ConstTensorView values = sample.input(input_);
    try {
      read(frame != nullptr ? frame->input(input_) : values);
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

/// What a `PerSample<T>` reads as.
template <class T>
struct PerSampleValue {
  using Type = std::conditional_t<std::same_as<T, Tensor>, ConstTensorView, T>;
};

template <class Item>
struct PerSampleValue<std::vector<Item>> {
  using Type = std::span<const Item>;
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
  auto operator()(Sample& sample) const { return read(sample, nullptr); }

  /// The same for one frame, so that the argument may have a value for each.
  auto operator()(const Frame& frame) const { return read(frame.sample(), &frame); }

  /// Whether it has a value for each frame.
  bool is_per_frame(const Sample& sample) const {
    return !is_constant() && is_sequence(sample.input_spec(input()).layout);
  }

 private:
  template <class Field>
  friend struct FieldTraits;

  using Value = PerSampleValue<T>::Type;

  Value read(Sample& sample, const Frame* frame) const {
    if (is_constant()) {
      if constexpr (std::same_as<T, Tensor>) {
        return constant_.view();
      } else {
        return constant_;
      }
    }
    Value value{};
    read_input(sample, frame, [&](const ConstTensorView& values) {
      if constexpr (std::same_as<T, Tensor>) {
        value = values;
      } else if constexpr (Number<T>) {
        check_scalar(values);
        value = number_at<T>(values, 0);
      } else {
        check_list(values);
        const auto list = sample.storage().allocate<typename T::value_type>(values.size());
        for (size_t index = 0; index < list.size(); ++index) {
          list[index] = number_at<typename T::value_type>(values, index);
        }
        value = list;
      }
    });
    return value;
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
