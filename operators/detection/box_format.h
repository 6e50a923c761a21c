#pragma once

#include <stoker/core/layout.h>
#include <stoker/core/tensor_view.h>
#include <stoker/scratchpad/scratchpad.h>

namespace stoker::operators {

/// An x, a y and a z.
using Point = std::array<float, 3>;

/// A box relative to its image. A flat one spans the whole depth.
struct RelativeBox {
  Point start = {0, 0, 0};
  Point end = {1, 1, 1};

  float extent(int axis) const { return end[axis] - start[axis]; }
  float volume() const { return extent(0) * extent(1) * extent(2); }
  float shared_volume(const RelativeBox& other) const;
  bool has_centre_of(const RelativeBox& other) const;
  /// The part of this box inside `window`, relative to that.
  RelativeBox seen_through(const RelativeBox& window) const;
};

/// The order and meaning of the numbers in a box's row.
class BoxFormat {
 public:
  /// Throws unless `layout` is "xyXY", "xyWH", "xyzXYZ" or "xyzWHD", in any order.
  explicit BoxFormat(const Layout& layout);

  int dimensions() const { return layout_.size() / 2; }

  /// Throws `DataError` for a box that ends before it starts, or passes the image's edge by more
  /// than `slack`.
  std::span<const RelativeBox> read(const ConstTensorView& rows, float slack,
                                    Scratchpad& scratchpad) const;

  void write(const RelativeBox& box, float* row) const;

 private:
  Layout layout_;
  bool has_ends_;
  /// For each axis, the column of its start, and that of its end or size.
  std::array<int, 3> starts_{};
  std::array<int, 3> others_{};
};

}  // namespace stoker::operators
