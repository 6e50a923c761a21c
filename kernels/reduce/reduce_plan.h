#pragma once

#include <stoker/core/shape.h>

#include <array>

// A reduction is described by two shapes of one rank: the input's, and `kept`, which is the same
// with 1 on every reduced axis. The elements that meet in one element of `kept` are a group.

namespace stoker::kernels {

/// `shape` with 1 on each of `axes`, which must be in [0, rank).
Shape kept_shape(Shape shape, const Shape& axes);

/// The number of elements in each group. Throws `ArgumentError` unless `kept` fits `shape`.
int64_t group_size(const Shape& shape, const Shape& kept);

/// One axis of a reduction, with strides in elements and in groups.
struct ReduceAxis {
  int64_t extent = 1;
  int64_t stride = 0;
  int64_t group_stride = 0;

  bool is_reduced() const { return group_stride == 0; }
};

/// A reduction of a dense tensor in its simplest form: adjacent axes are merged, so that reduced
/// and kept ones alternate. The first has extent 1, and at least one more follows it.
struct ReducePlan {
  /// `shape` must not be empty of elements.
  ReducePlan(const Shape& shape, const Shape& kept);

  int64_t size = 1;
  int64_t groups = 1;
  int rank = 0;
  std::array<ReduceAxis, Shape::kCapacity + 1> axes;
};

}  // namespace stoker::kernels
