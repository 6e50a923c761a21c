#pragma once

#include <cstdint>

namespace stoker::kernels {

/// Interleaved 8-bit pixels.
enum class PixelFormat : uint8_t {
  Gray,
  Rgb,
  Bgr,
  Rgba,
  YCbCr,         ///< ITU-R BT.601 in studio range: Y from 16 to 235.
  InvertedCmyk,  ///< As JPEG files hold it: 255 means no ink.
};

/// Bytes in one pixel.
constexpr int channel_count(PixelFormat format) {
  if (format == PixelFormat::Gray) {
    return 1;
  }
  return format == PixelFormat::Rgba || format == PixelFormat::InvertedCmyk ? 4 : 3;
}

/// Converts `count` pixels, rounding to nearest and dropping alpha. Unless the formats are equal,
/// `from` is not YCbCr or Bgr and `to` has at most three channels. The arrays must not overlap.
void convert_pixels(const uint8_t* in, PixelFormat from, uint8_t* out, PixelFormat to,
                    int64_t count);

/// A rectangle of pixels.
struct ImageWindow {
  int64_t top = 0;
  int64_t left = 0;
  int64_t height = 0;
  int64_t width = 0;

  int64_t bottom() const { return top + height; }
  int64_t right() const { return left + width; }
  bool empty() const { return height == 0 || width == 0; }
};

}  // namespace stoker::kernels
