#pragma once

#include <stoker/operators/transforms/affine.h>
#include <stoker/pipeline/per_sample.h>

// The extents of a warp's output: (height, width), or (depth, height, width).

namespace stoker::operators {

/// The argument `size`. An empty list is the same as none.
using CanvasSize = PerSample<std::vector<float>>;

inline bool has_canvas_size(const CanvasSize& size) {
  return !size.is_constant() || !size.constant().empty();
}

/// A constant `size` as `rank` extents, rounded. One value serves for all.
Shape canvas_of_size(const CanvasSize& size, int rank);

/// The same for this sample's. A node's values are rounded down, as in DALI.
Shape canvas_of_size(const CanvasSize& size, int rank, Sample& sample);

/// The centre of an image or volume, as (x, y, z).
std::array<double, 3> center_of(const Shape& extents);

/// The least canvas that holds an input in each of several rotations. Each extent is odd or even as
/// the input's axis is that lies nearest to it, so that small angles blur little.
class RotatedCanvas {
 public:
  explicit RotatedCanvas(const Shape& in_extents) : in_extents_(in_extents) {}

  /// `axis` is ignored unless the input is a volume.
  void include(float degrees, std::span<const float> axis = {});

  /// An empty input stays as it is.
  Shape extents() const;

 private:
  Shape in_extents_;
  /// As (x, y, z).
  std::array<int64_t, 3> largest_{};
  std::array<int64_t, 3> votes_for_odd_{};
};

}  // namespace stoker::operators
