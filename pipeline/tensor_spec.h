#pragma once

#include <stoker/core/dtype.h>
#include <stoker/core/layout.h>
#include <stoker/core/shape.h>

namespace stoker {

/// What every sample of one value has in common.
struct TensorSpec {
  DType dtype = DType::UInt8;
  /// `kUnknownExtent` where samples may differ.
  Shape shape;
  /// Empty, or one name per axis.
  Layout layout;

  int rank() const { return shape.rank(); }

  /// Whether a sample may have the shape `actual`.
  bool admits(const Shape& actual) const {
    return std::equal(
        shape.begin(), shape.end(), actual.begin(), actual.end(),
        [](int64_t known, int64_t extent) { return known == kUnknownExtent || known == extent; });
  }

  friend bool operator==(const TensorSpec&, const TensorSpec&) = default;
};

}  // namespace stoker
