#include <stoker/core/accidents.h>
#include <stoker/core/rounding.h>
#include <stoker/kernels/codecs/bmp_header.h>
#include <stoker/kernels/codecs/image_codec.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace stoker::kernels {
namespace {

constexpr size_t kBmpFileHeaderBytes = 14;
constexpr size_t kBmpCoreHeaderBytes = 12;
constexpr size_t kBmpMasksOffset = 54;

enum class BmpCoding : uint32_t { Plain, Rle8, Rle4, Masks, Jpeg, Png, MasksWithAlpha };

uint32_t bmp_field(Bytes file, size_t offset, size_t size = 4) {
  if (offset + size > file.size()) {
    throw truncated_image("BMP");
  }
  return read_unsigned(file.subspan(offset, size), /*big_endian=*/false);
}

void check_bmp_coding(BmpCoding coding, int bits, bool is_os2) {
  if (is_os2 && coding > BmpCoding::Rle4) {
    throw unsupported_image("OS/2's Huffman or 24-bit run-length coding of BMP");
  }
  if (coding == BmpCoding::Jpeg || coding == BmpCoding::Png) {
    throw unsupported_image("BMP that wraps a JPEG or PNG file");
  }
  if (coding > BmpCoding::MasksWithAlpha) {
    throw unsupported_image("BMP with compression ", static_cast<uint32_t>(coding));
  }
  if (bits == 64) {
    throw unsupported_image("BMP with 64-bit pixels");
  }
  bool fits = bits == 16 || bits == 24 || bits == 32;
  if (coding == BmpCoding::Plain) {
    fits = fits || bits == 1 || bits == 2 || bits == 4 || bits == 8;
  } else if (coding <= BmpCoding::Rle4) {
    fits = bits == (coding == BmpCoding::Rle8 ? 8 : 4);
  }
  if (!fits) {
    throw corrupt_image("BMP", "compression ", static_cast<uint32_t>(coding), " has no pixels of ",
                        bits, " bits");
  }
}

std::array<uint32_t, 4> read_bmp_masks(Bytes file, int count, int bits) {
  std::array<uint32_t, 4> masks{};
  for (int i = 0; i < count; ++i) {
    masks[i] = bmp_field(file, kBmpMasksOffset + 4 * i);
    const int run = std::popcount(masks[i]);
    if (run > 0 && (std::countr_one(masks[i] >> std::countr_zero(masks[i])) != run ||
                    std::cmp_greater(std::bit_width(masks[i]), bits))) {
      throw corrupt_image("BMP", "a channel's mask is not one run of a pixel's bits");
    }
  }
  if ((masks[0] | masks[1] | masks[2]) != 0) {
    return masks;
  }
  return bits == 16 ? std::array<uint32_t, 4>{0x7C00, 0x3E0, 0x1F, 0}
                    : std::array<uint32_t, 4>{0xFF0000, 0xFF00, 0xFF, 0};
}

void read_bmp_palette(Bytes entries, size_t entry_bytes, BmpOutline& outline) {
  bool is_gray = true;
  for (size_t i = 0; i < std::min<size_t>(entries.size() / entry_bytes, 256); ++i) {
    const uint8_t* bgr = &entries[i * entry_bytes];
    std::reverse_copy(bgr, bgr + 3, &outline.palette[3 * i]);
    is_gray = is_gray && bgr[0] == bgr[1] && bgr[0] == bgr[2];
  }
  // The format has no other way to hold a grey image.
  outline.header.format = is_gray ? PixelFormat::Gray : PixelFormat::Rgb;
}

}  // namespace

BmpOutline read_bmp_outline(Bytes file) {
  const size_t info_bytes = bmp_field(file, kBmpFileHeaderBytes);
  const bool is_core = info_bytes == kBmpCoreHeaderBytes;
  const bool is_windows = info_bytes == 40 || info_bytes == 52 || info_bytes == 56 ||
                          info_bytes == 108 || info_bytes == 124;
  if (!is_core && !is_windows && (info_bytes < 16 || info_bytes > 64)) {
    throw DataError(explain_wrong_content(file, "an image in a known format"));
  }
  // OS/2 may cut its header short, which leaves the other fields 0.
  const auto optional_field = [&](size_t offset) {
    return offset + 4 <= kBmpFileHeaderBytes + info_bytes ? bmp_field(file, offset) : 0;
  };

  BmpOutline outline;
  ImageHeader& header = outline.header;
  const int64_t height =
      is_core ? int64_t{bmp_field(file, 20, 2)} : static_cast<int32_t>(bmp_field(file, 22));
  outline.is_top_down = height < 0;
  header.stored_height = std::abs(height);
  header.stored_width = bmp_field(file, 18, is_core ? 2 : 4);
  outline.bits = static_cast<int>(bmp_field(file, is_core ? 24 : 28, 2));
  const auto coding = static_cast<BmpCoding>(optional_field(30));
  check_bmp_coding(coding, outline.bits, !is_windows);
  check_declared_size(header, kMaxImageSide);
  outline.is_run_length_coded = coding == BmpCoding::Rle8 || coding == BmpCoding::Rle4;

  int mask_count = 0;
  if (coding >= BmpCoding::Masks) {
    mask_count = coding == BmpCoding::MasksWithAlpha || info_bytes >= 56 ? 4 : 3;
  }
  outline.masks = read_bmp_masks(file, mask_count, outline.bits);
  header.format = outline.masks[3] != 0 ? PixelFormat::Rgba : PixelFormat::Rgb;

  const size_t headers_end = std::max(kBmpFileHeaderBytes + info_bytes,
                                      mask_count > 0 ? kBmpMasksOffset + 4 * mask_count : 0);
  const size_t entry_bytes = is_core ? 3 : 4;
  size_t colors = 0;
  if (outline.bits <= 8) {
    colors = optional_field(46) != 0 ? optional_field(46) : size_t{1} << outline.bits;
  }
  // Some writers leave the pixels' offset out, or forget the palette in it.
  const size_t palette_end = headers_end + colors * entry_bytes;
  const size_t offset = bmp_field(file, 10) > headers_end ? bmp_field(file, 10) : palette_end;
  if (offset > file.size()) {
    throw truncated_image("BMP");
  }
  if (colors > 0) {
    read_bmp_palette(file.first(std::min(offset, palette_end)).subspan(headers_end), entry_bytes,
                     outline);
  }

  outline.data = file.subspan(offset);
  const int64_t used_bytes = divide_up(header.stored_width * outline.bits, 8);
  outline.row_bytes = round_up(used_bytes, 4);
  if (outline.is_run_length_coded) {
    check_expansion(header, file);
  } else if (std::ssize(outline.data) <
             (header.stored_height - 1) * outline.row_bytes + used_bytes) {
    throw too_few_bytes("BMP", header, file);
  }
  return outline;
}

}  // namespace stoker::kernels
