#pragma once

#include <stoker/kernels/jpeg/huffman.h>

#include <optional>

namespace stoker::kernels::jpeg {

/// A *cell* is as many coding units (MCUs) of one row as span this many pixels. The index has an
/// entry for each, so each can be decoded on its own.
inline constexpr int kCellWidth = 64;

/// The most 8 x 8 blocks in a cell.
inline constexpr int kMaxCellBlocks = 24;

/// In a narrower image, libjpeg repeats chroma where it would interpolate.
inline constexpr int kLeastInterpolatedWidth = 5;

/// For each coefficient in the order of the file, its row times 8 plus its column.
inline constexpr std::array<uint8_t, 64> kZigzag = [] {
  std::array<uint8_t, 64> order{};
  int count = 0;
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int step = 0; step <= diagonal; ++step) {
      const int row = diagonal % 2 == 0 ? diagonal - step : step;
      if (row < 8 && diagonal - row < 8) {
        order[count++] = static_cast<uint8_t>(row * 8 + diagonal - row);
      }
    }
  }
  return order;
}();

/// What a coding unit holds: `across` by `down` blocks of luma, then one of each chroma.
struct Sampling {
  int components = 1;
  int across = 1;
  int down = 1;

  int luma_blocks() const { return across * down; }
  int blocks() const { return luma_blocks() + components - 1; }
  int component_of(int block) const {
    return block < luma_blocks() ? 0 : block - luma_blocks() + 1;
  }
  int unit_width() const { return 8 * across; }
  int unit_height() const { return 8 * down; }
  int units_per_cell() const { return kCellWidth / unit_width(); }
};

struct Component {
  std::array<uint16_t, 64> quantizers{};  ///< In the order of the file.
  HuffmanSpec dc;
  HuffmanSpec ac;
};

/// A file whose one scan holds the whole image, in grey, or in YCbCr as 4:4:4, 4:2:2 or 4:2:0.
struct Scan {
  Bytes file;
  uint32_t offset = 0;  ///< Of the coded data.
  int height = 0;
  int width = 0;
  Sampling sampling;
  int restart_interval = 0;  ///< In units. Zero if there are no restart markers.
  std::array<Component, 3> components;

  int unit_rows() const { return (height - 1) / sampling.unit_height() + 1; }
  int unit_columns() const { return (width - 1) / sampling.unit_width() + 1; }
  int cell_columns() const { return (width - 1) / kCellWidth + 1; }
  int64_t cell_count() const { return int64_t{unit_rows()} * cell_columns(); }

  /// Whether both chroma components use the same tables, as they nearly always do.
  bool shares_chroma_codes() const {
    return components[1].dc == components[2].dc && components[1].ac == components[2].ac;
  }
};

/// Nothing if the file is of another kind, or if its headers are at all irregular, so that libjpeg
/// might read them differently. The result points into `file`.
std::optional<Scan> read_scan(Bytes file);

}  // namespace stoker::kernels::jpeg
