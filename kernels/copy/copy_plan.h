#pragma once

#include <stoker/core/shape.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace stoker::kernels {

/// One axis of a copy. Strides are in bytes.
struct CopyAxis {
  int64_t extent = 1;
  int64_t in_stride = 0;
  int64_t out_stride = 0;
};

/// A walk over two strided tensors of one shape, in its simplest form: as few axes as possible,
/// each longer than one and with a positive output stride, the largest first.
struct CopyPlan {
  /// `shape` must not be empty of elements.
  CopyPlan(const std::byte* from, const Strides& in_strides, std::byte* to,
           const Strides& out_strides, const Shape& shape);

  /// Walks an axis from its other end, which negates both its strides.
  void reverse(int index);

  /// Removes an axis and returns it. A negative index gives an axis of extent one.
  CopyAxis take(int index);

  /// Adds an innermost axis. There is room for one more than a shape has.
  void push(const CopyAxis& axis) { axes[rank++] = axis; }

  /// The axis that is densest in the input, if it is denser than `stride`; otherwise -1.
  int denser_input_axis(int64_t stride) const;

  /// Removes the innermost axis if elements of these sizes are adjacent along it, and returns its
  /// extent. Otherwise returns 1.
  int64_t take_dense_run(int64_t in_element_size, int64_t out_element_size);

  /// Calls `visit(in, out)` at every position of the remaining axes, in output order.
  template <class Visit>
  void for_each_position(const Visit& visit) const {
    std::array<int64_t, Shape::kCapacity> index{};
    int64_t in_offset = 0;
    int64_t out_offset = 0;
    for (;;) {
      visit(in + in_offset, out + out_offset);
      int axis = rank - 1;
      for (; axis >= 0 && ++index[axis] == axes[axis].extent; --axis) {
        in_offset -= (index[axis] - 1) * axes[axis].in_stride;
        out_offset -= (index[axis] - 1) * axes[axis].out_stride;
        index[axis] = 0;
      }
      if (axis < 0) {
        return;
      }
      in_offset += axes[axis].in_stride;
      out_offset += axes[axis].out_stride;
    }
  }

  const std::byte* in;
  std::byte* out;
  int rank = 0;
  std::array<CopyAxis, Shape::kCapacity + 1> axes;
};

}  // namespace stoker::kernels
