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

// Whether the file starts with a tag, and has `tag` near its start in any letter case.
bool is_markup(Bytes file, std::string_view tag) {
  const Bytes head = file.first(std::min<size_t>(file.size(), 1024));
  std::string text(head.begin(), head.end());
  for (char& c : text) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  const size_t start = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return start != std::string::npos && text[start] == '<' && text.find(tag) != std::string::npos;
}

std::string first_bytes_in_hex(Bytes file) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : file.first(std::min<size_t>(file.size(), 8))) {
    text += {' ', kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return text;
}

std::string why_not_an_image(Bytes file) {
  if (file.empty()) {
    return "the file is empty; fetch it again or remove it";
  }
  if (matches(file, "version https://git-lfs")) {
    return "the file is a Git LFS pointer, not an image; run `git lfs pull` to fetch the image";
  }
  if (is_markup(file, "<html") || is_markup(file, "<!doctype html")) {
    return "the file is an HTML page, not an image; its download probably failed, so fetch it "
           "again";
  }
  if (is_markup(file, "<svg")) {
    return concat("SVG images are not supported; convert the file to ", kSupportedFormats);
  }
  return concat("the file is not a ", kSupportedFormats, " image: its ", file.size(),
                " bytes begin with", first_bytes_in_hex(file));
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
