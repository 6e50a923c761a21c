#include <stoker/kernels/codecs/orientation.h>

#include <algorithm>
#include <utility>

namespace stoker::kernels {
namespace {

using namespace std::string_view_literals;

// The value of the orientation tag in the first directory of a TIFF structure, or 0.
uint32_t find_orientation_tag(Bytes tiff) {
  constexpr uint32_t kOrientationTag = 0x0112;
  constexpr uint32_t kLongType = 4;
  constexpr size_t kEntryBytes = 12;

  const bool big_endian = matches(tiff, "MM\0*"sv);
  if (!big_endian && !matches(tiff, "II*\0"sv)) {
    return 0;
  }
  const auto field = [&](size_t offset, size_t size) {
    return offset + size <= tiff.size() ? read_unsigned(tiff.subspan(offset, size), big_endian) : 0;
  };
  const size_t directory = field(4, 4);
  const size_t end = std::min(tiff.size(), directory + 2 + field(directory, 2) * kEntryBytes);
  for (size_t entry = directory + 2; entry < end; entry += kEntryBytes) {
    if (field(entry, 2) == kOrientationTag) {
      return field(entry + 8, field(entry + 2, 2) == kLongType ? 4 : 2);
    }
  }
  return 0;
}

// Fills a dense image from `in`, whose steps in bytes may be negative. `KnownBytes` is 0, or
// else `pixel_bytes` as a constant.
template <int KnownBytes>
void gather(const uint8_t* in, int64_t row_step, int64_t column_step, int64_t height, int64_t width,
            int64_t band_width, int pixel_bytes, uint8_t* out) {
  const int bytes = KnownBytes > 0 ? KnownBytes : pixel_bytes;
  for (int64_t band = 0; band < width; band += band_width) {
    const int64_t band_end = std::min(width, band + band_width);
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = band; x < band_end; ++x) {
        std::memcpy(out + (y * width + x) * bytes, in + y * row_step + x * column_step, bytes);
      }
    }
  }
}

}  // namespace

Orientation orientation_from_tag(uint32_t tag) {
  return {.flip_rows = tag == 3 || tag == 4 || tag == 6 || tag == 7,
          .flip_columns = tag == 2 || tag == 3 || tag == 7 || tag == 8,
          .transpose = tag >= 5 && tag <= 8};
}

Orientation read_exif_orientation(Bytes exif) {
  constexpr std::string_view kPrefix = "Exif\0\0"sv;
  return orientation_from_tag(
      find_orientation_tag(matches(exif, kPrefix) ? exif.subspan(kPrefix.size()) : exif));
}

ImageWindow stored_window(Orientation orientation, int64_t height, int64_t width,
                          ImageWindow upright) {
  ImageWindow window = upright;
  if (orientation.transpose) {
    std::swap(window.top, window.left);
    std::swap(window.height, window.width);
  }
  if (orientation.flip_rows) {
    window.top = height - window.bottom();
  }
  if (orientation.flip_columns) {
    window.left = width - window.right();
  }
  return window;
}

void orient(Orientation orientation, const uint8_t* in, int64_t height, int64_t width,
            int pixel_bytes, uint8_t* out) {
  if (height == 0 || width == 0) {
    return;
  }
  int64_t row_step = width * pixel_bytes;
  int64_t column_step = pixel_bytes;
  if (orientation.flip_rows) {
    in += (height - 1) * row_step;
    row_step = -row_step;
  }
  if (orientation.flip_columns) {
    in += (width - 1) * column_step;
    column_step = -column_step;
  }
  int64_t band_width = width;
  if (orientation.transpose) {
    std::swap(height, width);
    std::swap(row_step, column_step);
    band_width = 128;  // Each output column reads its own cache line; these stay in L1.
  }
  const auto copy = pixel_bytes == 1   ? gather<1>
                    : pixel_bytes == 3 ? gather<3>
                    : pixel_bytes == 4 ? gather<4>
                                       : gather<0>;
  copy(in, row_step, column_step, height, width, band_width, pixel_bytes, out);
}

}  // namespace stoker::kernels
