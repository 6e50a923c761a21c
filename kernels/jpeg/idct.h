#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace stoker::kernels::jpeg {

/// libjpeg's accurate integer transform is linear up to its final rounding, so it equals this
/// matrix. Row x gives output x, and with the odd columns negated, output 7 - x.
inline constexpr std::array<std::array<int16_t, 8>, 4> kBasis = {{
    {8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
    {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
    {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
    {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363},
}};

/// The bits that are rounded off after the pass down the columns, and after that along the rows.
inline constexpr int kColumnShift = 11;
inline constexpr int kRowShift = 18;

/// Values between the passes stay below this in magnitude for any real image. Beyond it libjpeg's
/// implementations overflow, each in its own way.
inline constexpr int kIntermediateLimit = 1 << 14;

/// Blocks that lie side by side in the image are kept in groups, with their coefficients
/// interleaved as the vectorized transform wants them.
inline constexpr int kGroupBlocks = 4;
inline constexpr int kGroupSize = kGroupBlocks * 64;

/// Where a group holds the coefficient at `row` and `column` of a block. It is eight lines with 16
/// bytes for each block. A line has two rows of four columns, paired for a multiply-add.
constexpr int place_in_group(int block, int row, int column) {
  constexpr std::array kRowPair = {0, 2, 1, 2, 0, 3, 1, 3};
  constexpr std::array kIsSecondRow = {0, 0, 0, 1, 1, 0, 1, 1};
  constexpr std::array kColumnSlot = {0, 2, 1, 3};
  const int line = column / 4 * 4 + kRowPair[row];
  return (line * kGroupBlocks + block) * 8 + kColumnSlot[column % 4] * 2 + kIsSecondRow[row];
}

/// Where consecutive groups hold a block's DC coefficient.
constexpr int block_origin(int block) {
  return block / kGroupBlocks * kGroupSize + place_in_group(block % kGroupBlocks, 0, 0);
}

/// A component's quantizers, laid out like the coefficients of a group.
struct alignas(64) GroupQuantizers {
  std::array<int16_t, kGroupSize> values;

  /// `quantizers` are in the order of the file.
  void fill(const std::array<uint16_t, 64>& quantizers);
};

/// Turns blocks `first` to `end` of consecutive groups into pixels. Block 0 belongs at `out`, and
/// the others of their groups may be written too. Returns false if `kIntermediateLimit` is reached.
bool inverse_transform(const int16_t* groups, int first, int end, const GroupQuantizers& quantizers,
                       uint8_t* out, ptrdiff_t stride);

}  // namespace stoker::kernels::jpeg
