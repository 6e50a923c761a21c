#pragma once

#include <stoker/core/shape.h>

#include <array>

namespace stoker::kernels {

/// Where each output pixel of an affine warp lies in the input. Axes are (depth, height, width),
/// and an image is one deep. Positions are in fixed point, so they have the same bits on every
/// device and for every part of the output.
struct WarpMap {
  static constexpr int kFractionBits = 32;
  /// How many pixels from the input's corner a position may lie.
  static constexpr int64_t kFarthest = int64_t{1} << 29;

  /// A row for each axis of the input, with a factor for each of the output and then an offset.
  /// Pixel i covers [i, i + 1).
  using Matrix = std::array<std::array<double, 4>, 3>;

  /// `out_extents` has two axes or three; with two, the depth's row and column are ignored. Throws
  /// if a position is not finite or passes `kFarthest`.
  static WarpMap make(const Matrix& matrix, const Shape& out_extents, bool is_linear);

  /// The whole part is the first pixel that is read, and the fraction is the next one's weight.
  constexpr int64_t position(int axis, int64_t z, int64_t y, int64_t x) const {
    return origin[axis] + z * steps[axis][0] + y * steps[axis][1] + x * steps[axis][2];
  }

  /// Whether two pixels along `axis` are blended.
  constexpr bool blends(int axis) const { return is_linear && (axis > 0 || is_volume); }

  /// The pixels that the non-empty `out` reads. They may lie outside the input.
  Box footprint(const Box& out) const;

  /// The map from the coordinates within `out` to those within `in`.
  WarpMap between(const Box& out, const Box& in) const;

  int64_t origin[3] = {};
  int64_t steps[3][3] = {};
  /// False also if every position is the centre of a pixel, which is then copied.
  bool is_linear = false;
  bool is_volume = false;
};

constexpr int64_t whole_part(int64_t position) { return position >> WarpMap::kFractionBits; }

/// Cut to the 24 bits that a float holds.
constexpr float fraction_part(int64_t position) {
  return static_cast<float>(static_cast<int32_t>(static_cast<uint32_t>(position) >> 8)) * 0x1p-24F;
}

}  // namespace stoker::kernels
