#pragma once

#include <stoker/kernels/codecs/image.h>

#include <array>

namespace stoker::kernels {

/// What the headers of a BMP file say.
struct BmpOutline {
  ImageHeader header;
  bool is_top_down = false;
  bool is_run_length_coded = false;
  int bits = 0;                        ///< In a pixel. Up to 8 make a palette index.
  std::array<uint32_t, 4> masks{};     ///< Of red, green, blue and alpha. Each is one run of bits.
  std::array<uint8_t, 768> palette{};  ///< Red, green and blue.
  int64_t row_bytes = 0;
  Bytes data;  ///< Holds every row, unless they are run-length coded.
};

/// Throws DataError if the headers are bad, or the file is too short for them.
BmpOutline read_bmp_outline(Bytes file);

}  // namespace stoker::kernels
