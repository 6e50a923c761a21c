#include <stoker/core/error.h>
#include <stoker/kernels/warp/warp_map.h>

#include <cmath>

namespace stoker::kernels {

WarpMap WarpMap::make(const Matrix& matrix, const Shape& out_extents, bool is_linear) {
  constexpr double kOne = int64_t{1} << kFractionBits;
  const int first = 3 - out_extents.rank();
  WarpMap map;
  map.is_volume = first == 0;
  int64_t all_bits = 0;
  for (int axis = first; axis < 3; ++axis) {
    const std::array<double, 4>& row = matrix[axis];
    double start = row[3] - (is_linear ? 0.5 : 0);
    double reach = std::abs(row[3]);
    for (int from = first; from < 3; ++from) {
      start += row[from] / 2;
      const int64_t extent = std::max<int64_t>(out_extents[from - first], 1);
      reach += std::abs(row[from]) * static_cast<double>(extent);
    }
    require(reach <= kFarthest, "the transform reaches ", reach,
            " pixels from the input's corner, and the limit is ", kFarthest,
            "; check its scale and offset");
    map.origin[axis] = std::llround(start * kOne);
    all_bits |= map.origin[axis];
    for (int from = first; from < 3; ++from) {
      map.steps[axis][from] = std::llround(row[from] * kOne);
      all_bits |= map.steps[axis][from];
    }
  }
  map.is_linear = is_linear && static_cast<uint32_t>(all_bits) != 0;
  return map;
}

Box WarpMap::footprint(const Box& out) const {
  Box box = out;
  for (int axis = 0; axis < 3; ++axis) {
    int64_t least = position(axis, out.start[0], out.start[1], out.start[2]);
    int64_t most = least;
    for (int from = 0; from < 3; ++from) {
      const int64_t travel = steps[axis][from] * (out.shape[from] - 1);
      (travel < 0 ? least : most) += travel;
    }
    box.start[axis] = whole_part(least);
    box.shape[axis] = whole_part(most) - whole_part(least) + (blends(axis) ? 2 : 1);
  }
  return box;
}

WarpMap WarpMap::between(const Box& out, const Box& in) const {
  WarpMap moved = *this;
  for (int axis = 0; axis < 3; ++axis) {
    moved.origin[axis] = position(axis, out.start[0], out.start[1], out.start[2]) -
                         (in.start[axis] << kFractionBits);
  }
  return moved;
}

}  // namespace stoker::kernels
