#pragma once

#include <stoker/kernels/codecs/pixel_writer.h>
#include <stoker/kernels/codecs/tiff_reader.h>

namespace stoker::kernels {

/// How a TIFF page holds its pixels. A *block* is a strip or a tile of one plane.
struct TiffLayout {
  ImageHeader header;
  StoredPixels stored;  ///< Without its palette.
  int bits = 0;         ///< In a sample.
  int planes = 1;
  bool is_tiled = false;
  int64_t block_height = 0;
  int64_t block_width = 0;
  /// Whether the colours are of a kind that only libtiff's own conversion to RGBA knows.
  bool needs_rgba = false;

  int block_channels() const { return stored.channels / planes; }
  int64_t block_row_bytes() const { return (block_width * block_channels() * bits + 7) / 8; }
};

/// Also has libtiff give JPEG blocks as RGB. Throws DataError if the layout is bad or not
/// supported, or if any block is missing from the file.
TiffLayout read_tiff_layout(const TiffReader& reader);

}  // namespace stoker::kernels
