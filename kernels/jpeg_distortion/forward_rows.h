#pragma once

#include <stoker/kernels/jpeg_distortion/encoding.h>

// The vectorized halves of encoding, each over a whole row.

namespace stoker::kernels::jpeg {

/// Rows are padded to a multiple of this many pixels, which have one group of chroma blocks.
inline constexpr int kRowGrain = kGroupBlocks * kUnitSide;

/// Two rows of pixels, and the samples around zero to make of them.
struct RowPair {
  /// Up to 16 bytes past the end of each are read.
  std::array<const uint8_t*, 2> rgb;
  int width;
  std::array<int16_t*, 2> luma;
  /// Blue and red. Each has room for `width` samples, and gets half as many.
  std::array<int16_t*, 2> chroma;
};

void split_components(const RowPair& rows);

/// A component's `quantizing_factor`s by row, with the columns in the order that a group has them.
struct alignas(16) QuantizingFactors {
  explicit QuantizingFactors(const Steps& steps);

  /// Where a row holds a column, and the other way round.
  static constexpr int slot(int column) { return column / 4 * 4 + column % 2 * 2 + column / 2 % 2; }

  std::array<std::array<float, 8>, 8> values{};
};

/// Transforms and quantizes a row of `blocks` into the groups that `inverse_transform` reads. The
/// other blocks of the last group may be read and written too.
void forward_transform(const int16_t* samples, ptrdiff_t stride, int blocks,
                       const QuantizingFactors& factors, int16_t* groups);

}  // namespace stoker::kernels::jpeg
