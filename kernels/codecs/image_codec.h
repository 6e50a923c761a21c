#pragma once

#include <stoker/core/error.h>
#include <stoker/kernels/codecs/image.h>

namespace stoker::kernels {

/// The two functions that an image format provides. Both throw DataError.
struct ImageCodec {
  /// As read_image_header.
  ImageHeader (*read_header)(Bytes file);

  /// As decode_image, but the window is in stored coordinates and is not empty, the orientation is
  /// ignored, and the caller rewinds the scratchpad.
  void (*decode)(CpuContext& cpu, const DecodeTask& task);
};

/// Baseline, progressive and arithmetic JPEG with 8-bit samples. Ordinary baseline files go to the
/// decoder in `kernels/jpeg/`, and the rest to libjpeg-turbo.
extern const ImageCodec kJpegCodec;

/// PNG through libpng. Gamma and transparency are not applied.
extern const ImageCodec kPngCodec;

/// WebP through libwebp. An animation gives its first frame.
extern const ImageCodec kWebpCodec;

/// The first page of a TIFF or BigTIFF file, through libtiff.
extern const ImageCodec kTiffCodec;

/// The first frame of a GIF file, through giflib. Transparency is not applied.
extern const ImageCodec kGifCodec;

/// Windows and OS/2 bitmaps.
extern const ImageCodec kBmpCodec;

/// PBM, PGM and PPM, as text or binary.
extern const ImageCodec kPnmCodec;

/// AVIF through libavif. In a build without it, every file is refused with the package's name.
extern const ImageCodec kAvifCodec;

/// JP2 files and bare codestreams through OpenJPEG, which is optional too.
extern const ImageCodec kJpeg2000Codec;

/// The codec for the format that `file` begins with. Throws a DataError that says what the file
/// seems to be if there is none.
const ImageCodec& find_image_codec(Bytes file);

/// Throws DataError unless both sides are from 1 to `max_side` and the area is within its limit.
void check_declared_size(const ImageHeader& header, int64_t max_side);

/// The longest side in a format that sets no lower limit. It is libpng's too.
inline constexpr int64_t kMaxImageSide = 1'000'000;

/// The most samples in a pixel, and in an image.
inline constexpr int kMaxImageBands = 1024;
inline constexpr int64_t kMaxImageSamples = 4 * kMaxImagePixels;

/// Throws DataError if the header's pixels, of `samples` each, are over those two limits.
void check_declared_samples(const ImageHeader& header, int64_t samples);

/// For codings that hold a flat image of any size in a few bytes: throws DataError if the image is
/// huge and `file` is far smaller than any picture of that size.
void check_expansion(const ImageHeader& header, Bytes file);

/// The errors for a file of the named format that stops too soon, that has too few bytes for the
/// size that it declares, and that is damaged.
DataError truncated_image(std::string_view format);
DataError too_few_bytes(std::string_view format, const ImageHeader& header, Bytes file);
template <class... Parts>
DataError corrupt_image(std::string_view format, const Parts&... cause) {
  return DataError("the ", format, " file is corrupt: ", cause..., "; fetch it again or remove it");
}

/// The error for a sound file of a `kind` that is not read.
template <class... Parts>
DataError unsupported_image(const Parts&... kind) {
  return DataError(kind..., " is not supported; convert the file to PNG");
}

/// The error for a file of the named format in a build without its `library`.
DataError codec_not_built(std::string_view format, std::string_view library,
                          std::string_view debian_package);

}  // namespace stoker::kernels
