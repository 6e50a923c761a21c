#pragma once

#include <stoker/kernels/codecs/pixel_writer.h>

namespace stoker::kernels {

/// What the boxes and the first marker of a JPEG 2000 file say. OpenJPEG allocates for every tile
/// before it tells the size, and tells the channels only after decoding.
struct Jpeg2000Outline {
  ImageHeader header;
  bool has_boxes = false;  ///< False for a bare codestream.
  bool has_palette = false;
  bool is_ycc = false;
  ColorModel model = ColorModel::Gray;
  int channels = 0;  ///< Once a palette is applied.
};

/// Throws DataError if the file is truncated, or its size is not supported.
Jpeg2000Outline read_jpeg2000_outline(Bytes file);

}  // namespace stoker::kernels
