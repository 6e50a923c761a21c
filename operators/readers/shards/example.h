#pragma once

#include <stoker/core/function_ref.h>

#include <cstdint>
#include <string_view>
#include <vector>

// Reads TensorFlow's `Example` message in place. What is malformed is a `DataError`.

namespace stoker::operators {

/// One feature: a list of values of one kind.
struct ExampleFeature {
  /// By their field numbers.
  enum class Kind { None, Bytes, Float, Int64 };

  Kind kind = Kind::None;
  /// The list's message.
  std::string_view list;

  std::vector<std::string_view> strings() const;
  std::vector<float> floats() const;
  std::vector<int64_t> integers() const;
};

/// As `stoker.tfrecord` calls it.
std::string_view to_string(ExampleFeature::Kind kind);

/// If a name comes twice, the later one counts.
void for_each_feature(std::string_view example,
                      FunctionRef<void(std::string_view name, const ExampleFeature&)> visit);

}  // namespace stoker::operators
