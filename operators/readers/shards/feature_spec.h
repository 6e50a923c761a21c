#pragma once

#include <stoker/operators/readers/shards/example.h>
#include <stoker/pipeline/sample.h>

#include <optional>

namespace stoker::operators {

/// How one feature of an `Example` becomes a tensor.
class FeatureSpec {
 public:
  /// From "NAME:TYPE[EXTENTS]", with "=DEFAULT" after it if there is one. A first extent of -1
  /// follows from the number of values. Throws `ArgumentError`.
  FeatureSpec(const std::string& text);

  const std::string& name() const { return name_; }
  TensorSpec tensor_spec() const;

  /// Sets the sample's output, or throws `DataError`. A string must lie in the sample's storage.
  void write(const ExampleFeature& feature, Sample& sample, int output) const;

 private:
  bool is_one_string() const {
    return kind_ == ExampleFeature::Kind::Bytes && per_row_ == 1 && !is_list_;
  }
  Shape shape_for(int64_t count) const;
  template <class T>
  void write_numbers(std::vector<T> values, std::optional<T> fallback, Sample& sample,
                     int output) const;
  void write_strings(const std::vector<std::string_view>& values, Sample& sample, int output) const;

  std::string name_;
  ExampleFeature::Kind kind_ = ExampleFeature::Kind::None;
  Shape shape_;
  bool is_list_ = false;
  /// The product of the known extents.
  int64_t per_row_ = 1;
  std::optional<int64_t> default_integer_;
  std::optional<float> default_float_;
};

}  // namespace stoker::operators
