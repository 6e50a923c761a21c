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
    {.name = "GIF", .signature = "GIF8"},
    {.name = "WebP", .signature = "WEBP", .offset = 8},
    {.name = "BMP", .signature = "BM"},
    {.name = "TIFF", .signature = "II*\0"sv},
    {.name = "TIFF", .signature = "MM\0*"sv},
    {.name = "BigTIFF", .signature = "II+\0"sv},
    {.name = "BigTIFF", .signature = "MM\0+"sv},
    {.name = "AVIF", .signature = "ftypavi", .offset = 4},
    {.name = "HEIF", .signature = "ftyphei", .offset = 4},
    {.name = "HEIF", .signature = "ftypmif1", .offset = 4},
    {.name = "JPEG 2000", .signature = "jP  \r\n", .offset = 4},
    {.name = "JPEG 2000", .signature = "\xFF\x4F\xFF\x51"},
    {.name = "JPEG XL", .signature = "JXL \r\n", .offset = 4},
    {.name = "JPEG XL", .signature = "\xFF\x0A"},
    {.name = "PNM", .signature = "P1"},
    {.name = "PNM", .signature = "P2"},
    {.name = "PNM", .signature = "P3"},
    {.name = "PNM", .signature = "P4"},
    {.name = "PNM", .signature = "P5"},
    {.name = "PNM", .signature = "P6"},
};

constexpr const char* kSupportedFormats = "JPEG or PNG";

std::string why_not_an_image(Bytes file) {
  if (std::optional<std::string> accident = explain_accident(file, "an image")) {
    return *std::move(accident);
  }
  if (is_markup(file, "<svg")) {
    return concat("SVG images are not supported; convert the file to ", kSupportedFormats);
  }
  return explain_wrong_content(file, concat("a ", kSupportedFormats, " image"));
}

}  // namespace

const ImageCodec& find_image_codec(Bytes file) {
  for (const ImageFormat& format : kImageFormats) {
    if (!matches(file, format.signature, format.offset)) {
      continue;
    }
    if (format.codec != nullptr) {
      return *format.codec;
    }
    throw DataError("the file is in the ", format.name,
                    " format, which is not supported; convert it to ", kSupportedFormats);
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

}  // namespace stoker::kernels
