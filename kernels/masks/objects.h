#pragma once

#include <stoker/core/tensor_view.h>

#include <vector>

namespace stoker::kernels {

/// The objects of a mask, in the order of their first elements. An object is the elements of one
/// label that are joined by steps along the axes.
struct MaskObjects {
  int rank = 0;
  std::vector<int32_t> labels;
  /// For each object, the start of its bounding box on every axis, and then the end.
  std::vector<int32_t> corners;

  std::span<const int32_t> start(size_t object) const { return side(2 * object); }
  std::span<const int32_t> end(size_t object) const { return side(2 * object + 1); }

 private:
  std::span<const int32_t> side(size_t index) const {
    return std::span(corners).subspan(index * rank, rank);
  }
};

/// `mask` holds integers or bools, and is no scalar. Throws `ArgumentError` if it has 2^31 elements
/// or more, and `DataError` for a label beyond int32.
MaskObjects find_objects(const ConstTensorView& mask, int32_t background);

}  // namespace stoker::kernels
