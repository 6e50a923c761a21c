#include <stoker/core/accidents.h>
#include <stoker/core/error.h>
#include <stoker/kernels/codecs/image_codec.h>

#include <algorithm>
#include <string>

namespace stoker::kernels {
namespace {

using namespace std::string_view_literals;

struct ImageFormat {
  std::string_view name;
  std::string_view signature;
  size_t offset = 0;
  const ImageCodec* codec = nullptr;  // Without one, the format is only named in the error.
};

constexpr ImageFormat kImageFormats[] = {
    {.name = "JPEG", .signature = "\xFF\xD8", .codec = &kJpegCodec},
    {.name = "PNG", .signature = "\x89PNG", .codec = &kPngCodec},
    {.name = "GIF", .signature = "GIF8", .codec = &kGifCodec},
    {.name = "WebP", .signature = "WEBP", .offset = 8, .codec = &kWebpCodec},
    {.name = "BMP", .signature = "BM", .codec = &kBmpCodec},
    {.name = "TIFF", .signature = "II*\0"sv, .codec = &kTiffCodec},
    {.name = "TIFF", .signature = "MM\0*"sv, .codec = &kTiffCodec},
    {.name = "BigTIFF", .signature = "II+\0"sv, .codec = &kTiffCodec},
    {.name = "BigTIFF", .signature = "MM\0+"sv, .codec = &kTiffCodec},
    {.name = "JPEG 2000", .signature = "jP  \r\n", .offset = 4, .codec = &kJpeg2000Codec},
    {.name = "JPEG 2000", .signature = "\xFF\x4F\xFF\x51", .codec = &kJpeg2000Codec},
    {.name = "PNM", .signature = "P1", .codec = &kPnmCodec},
    {.name = "PNM", .signature = "P2", .codec = &kPnmCodec},
    {.name = "PNM", .signature = "P3", .codec = &kPnmCodec},
    {.name = "PNM", .signature = "P4", .codec = &kPnmCodec},
    {.name = "PNM", .signature = "P5", .codec = &kPnmCodec},
    {.name = "PNM", .signature = "P6", .codec = &kPnmCodec},
    {.name = "HEIF", .signature = "ftyphei", .offset = 4},
    {.name = "HEIF", .signature = "ftypmif1", .offset = 4},
    {.name = "JPEG XL", .signature = "JXL \r\n", .offset = 4},
    {.name = "JPEG XL", .signature = "\xFF\x0A"},
    {.name = "PAM", .signature = "P7\n"},
    {.name = "PFM", .signature = "PF\n"},
    {.name = "PFM", .signature = "Pf\n"},
    {.name = "Photoshop", .signature = "8BPS"},
    {.name = "OpenEXR", .signature = "v/1\x01"},
    {.name = "DICOM", .signature = "DICM", .offset = 128},
    {.name = "QOI", .signature = "qoif"},
    {.name = "DDS", .signature = "DDS "},
    {.name = "ICO", .signature = "\0\0\1\0"sv},
    {.name = "PDF", .signature = "%PDF-"},
};

constexpr const char* kUsualFormats = "JPEG or PNG";

// Any of the brands in the first box may say so, and the first may be HEIF's.
bool is_avif(Bytes file) {
  if (!matches(file, "ftyp", 4)) {
    return false;
  }
  const size_t end = std::min<size_t>(read_unsigned(file.first(4)), 256);
  for (size_t at = 8; at < end; at += 4) {
    if (matches(file, "avif", at) || matches(file, "avis", at)) {
      return true;
    }
  }
  return false;
}

std::string why_not_an_image(Bytes file) {
  if (std::optional<std::string> accident = explain_accident(file, "an image")) {
    return *std::move(accident);
  }
  if (is_markup(file, "<svg")) {
    return concat("SVG images are not supported; convert the file to ", kUsualFormats);
  }
  return explain_wrong_content(file, "an image in a known format");
}

}  // namespace

const ImageCodec& find_image_codec(Bytes file) {
  if (is_avif(file)) {
    return kAvifCodec;
  }
  for (const ImageFormat& format : kImageFormats) {
    if (!matches(file, format.signature, format.offset)) {
      continue;
    }
    if (format.codec != nullptr) {
      return *format.codec;
    }
    throw DataError("the file is in the ", format.name,
                    " format, which is not supported; convert it to ", kUsualFormats);
  }
  throw DataError(why_not_an_image(file));
}

void check_declared_size(const ImageHeader& header, int64_t max_side) {
  const int64_t height = header.stored_height;
  const int64_t width = header.stored_width;
  if (height == 0 || width == 0) {
    throw DataError("the header is corrupt: it declares ", width, " x ", height, " pixels");
  }
  if (height > max_side || width > max_side || height * width > kMaxImagePixels) {
    throw DataError("the image declares ", width, " x ", height, " pixels, over the limit of ",
                    max_side, " a side and ", kMaxImagePixels,
                    " in all; if that is its true size, shrink it or cut it into tiles");
  }
}

void check_declared_samples(const ImageHeader& header, int64_t samples) {
  if (samples > kMaxImageBands ||
      header.stored_height * header.stored_width * samples > kMaxImageSamples) {
    throw DataError("the image declares ", header.stored_width, " x ", header.stored_height,
                    " pixels of ", samples, " samples, over the limit of ", kMaxImageBands,
                    " samples a pixel and ", kMaxImageSamples,
                    " in all; if that is its true size, cut it into tiles");
  }
}

void check_expansion(const ImageHeader& header, Bytes file) {
  constexpr int64_t kFreePixels = int64_t{1} << 26;
  constexpr int64_t kMostPixelsPerByte = int64_t{1} << 14;  // Twice what a blank PNG file reaches.
  const int64_t pixels = header.stored_height * header.stored_width;
  if (pixels > kFreePixels && pixels > kMostPixelsPerByte * std::ssize(file)) {
    throw DataError("the image declares ", header.stored_width, " x ", header.stored_height,
                    " pixels in ", file.size(), " bytes, over the limit of ", kMostPixelsPerByte,
                    " pixels a byte for an image so large; if that is its true size, convert it "
                    "to PNG");
  }
}

DataError truncated_image(std::string_view format) {
  return DataError(
      "the ", format,
      " file is truncated: it ends before its image does; fetch it again or remove it");
}

DataError too_few_bytes(std::string_view format, const ImageHeader& header, Bytes file) {
  return DataError("the ", format, " file is truncated or corrupt: ", file.size(),
                   " bytes are too few for the ", header.stored_width, " x ", header.stored_height,
                   " pixels that it declares; fetch it again or remove it");
}

DataError codec_not_built(std::string_view format, std::string_view library,
                          std::string_view debian_package) {
  return DataError("the file is in the ", format, " format, and Stoker was built without ", library,
                   "; install it (", debian_package,
                   " on Debian) and build Stoker again, or "
                   "convert the file to ",
                   kUsualFormats);
}

}  // namespace stoker::kernels
