#pragma once

#include <stoker/core/dtype.h>
#include <stoker/kernels/codecs/bytes.h>
#include <stoker/kernels/codecs/orientation.h>
#include <stoker/kernels/codecs/pixels.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// The most pixels that an image may declare: 16,384 by 16,384.
inline constexpr int64_t kMaxImagePixels = int64_t{1} << 28;

/// What a file says about its image.
struct ImageHeader {
  int64_t stored_height = 0;
  int64_t stored_width = 0;
  PixelFormat format = PixelFormat::Rgb;  ///< The closest of Gray, Rgb and Rgba.
  int max_reduction = 1;    ///< 8 if the format can be decoded at a fraction of its size.
  Orientation orientation;  ///< Reset it to get the pixels as they are stored.
  int bands = 0;            ///< The samples in a pixel, if some are neither colour nor alpha.

  /// The channels that show best what the file holds.
  int channels() const { return bands > 0 ? bands : channel_count(format); }

  /// The size once upright.
  int64_t height() const { return orientation.transpose ? stored_width : stored_height; }
  int64_t width() const { return orientation.transpose ? stored_height : stored_width; }
};

/// Reads the header of a file in any supported format, which is told by content. Throws DataError
/// if it is not such a file, or declares a size over the limits or more than its bytes can hold.
ImageHeader read_image_header(Bytes file);

/// A side of an image that is decoded at one over `reduction` of its size.
constexpr int64_t reduced_extent(int64_t extent, int reduction) {
  return (extent + reduction - 1) / reduction;
}

/// What a decoded pixel holds.
enum class ImageContent : uint8_t {
  Colors,   ///< The task's format. Full intensity is an integer dtype's largest value, or else 1.
  Bands,    ///< Each of the header's bands, scaled like colours.
  Indices,  ///< The palette index or the grey level, unscaled.
};

/// One image to decode.
struct DecodeTask {
  Bytes file;
  ImageHeader header;                     ///< From read_image_header(file).
  ImageWindow window;                     ///< Inside the upright, reduced image.
  PixelFormat format = PixelFormat::Rgb;  ///< Up to three channels, or else the header's.
  bool fast_idct = false;                 ///< Use JPEG's less accurate inverse transform.
  int reduction = 1;                      ///< A power of two, up to the header's limit.
  uint8_t* out = nullptr;                 ///< Receives the window's pixels, densely packed.
  ImageContent content = ImageContent::Colors;
  DType dtype = DType::UInt8;  ///< Of the elements at `out`. Any but bool.

  int channels() const {
    if (content == ImageContent::Colors) {
      return channel_count(format);
    }
    return content == ImageContent::Bands ? header.bands : 1;
  }
  int64_t pixel_bytes() const { return channels() * size_of(dtype); }
  /// Whether the pixels are the ordinary ones that `PixelFormat` describes.
  bool is_8bit_color() const { return content == ImageContent::Colors && dtype == DType::UInt8; }
};

/// Decodes a window, with exactly the pixels that it has in the whole image, and skips the work
/// that it does not need. Throws DataError, whatever the window, if the file is truncated or is a
/// JPEG file in which damage shows. In other formats, damage shows in the part that is read.
void decode_image(CpuContext& cpu, const DecodeTask& task);

}  // namespace stoker::kernels
