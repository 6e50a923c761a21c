#include <stoker/core/rounding.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/iso_boxes.h>
#include <stoker/kernels/codecs/jpeg2000_header.h>

#include <algorithm>

#include <set>

namespace stoker::kernels {
namespace {

constexpr std::string_view kJpeg2000 = "JPEG 2000";
constexpr std::string_view kCodestreamStart = "\xFF\x4F\xFF\x51";

// Reads the size marker, with which a codestream starts.
void read_codestream_size(Bytes file, Bytes stream, Jpeg2000Outline& outline) {
  const auto field = [&](size_t offset, size_t size = 4) -> int64_t {
    if (offset + size > stream.size()) {
      throw truncated_image(kJpeg2000);
    }
    return read_unsigned(stream.subspan(offset, size));
  };
  outline.channels = static_cast<int>(field(40, 2));
  if (!matches(stream, kCodestreamStart) || outline.channels == 0 || field(24) == 0 ||
      field(28) == 0) {
    throw corrupt_image(kJpeg2000, "its codestream does not start with a valid size");
  }
  ImageHeader& header = outline.header;
  header.stored_width = std::max<int64_t>(field(8) - field(16), 0);
  header.stored_height = std::max<int64_t>(field(12) - field(20), 0);
  check_declared_size(header, kMaxImageSide);
  check_declared_samples(header, outline.channels);
  check_expansion(header, file);

  // A tile has a header of 14 bytes, and a byte at least for each component.
  const int64_t tiles =
      divide_up(header.stored_width, field(24)) * divide_up(header.stored_height, field(28));
  if (tiles * (14 + outline.channels) > std::ssize(stream)) {
    throw too_few_bytes(kJpeg2000, header, file);
  }
  // Coded data never holds the end marker. OpenJPEG leaves tiles that are missing black.
  const std::string_view text(reinterpret_cast<const char*>(stream.data()), stream.size());
  if (text.rfind("\xFF\xD9") == std::string_view::npos) {
    throw truncated_image(kJpeg2000);
  }
  std::set<std::string_view> tile_numbers;
  constexpr std::string_view kTileStart{"\xFF\x90\0\x0A", 4};
  for (size_t at = 0; (at = text.find(kTileStart, at + 1)) != std::string_view::npos;) {
    tile_numbers.insert(text.substr(at + kTileStart.size(), 2));
  }
  if (std::ssize(tile_numbers) < tiles) {
    throw corrupt_image(kJpeg2000, "some of its tiles are missing");
  }
  // Only chroma is ever subsampled.
  outline.is_ycc = outline.channels >= 3 && field(46, 2) != field(43, 2);
}

// Reads the boxes inside the header box.
void read_jp2_colors(Bytes boxes, Jpeg2000Outline& outline) {
  constexpr uint32_t kCmyk = 12;
  constexpr uint32_t kSrgb = 16;
  constexpr uint32_t kGray = 17;
  constexpr uint32_t kYcc = 18;
  const std::optional<IsoBox> palette = find_iso_box(boxes, "pclr");
  if (palette && palette->payload.size() > 2 && palette->payload[2] > 0) {
    outline.has_palette = true;
    outline.channels = palette->payload[2];
    check_declared_samples(outline.header, outline.channels);
  }
  const std::optional<IsoBox> color = find_iso_box(boxes, "colr", "\x01");
  const uint32_t space =
      color && color->payload.size() >= 7 ? read_unsigned(color->payload.subspan(3, 4)) : 0;
  if (space != 0 && space != kCmyk && (space < kSrgb || space > kYcc)) {
    throw unsupported_image("JPEG 2000 in colour space ", space);
  }
  if (space == kCmyk && outline.channels >= 4) {
    outline.model = ColorModel::Cmyk;
  } else if (outline.channels >= 3 && (space != kGray || outline.has_palette)) {
    outline.model = ColorModel::Rgb;
  }
  outline.is_ycc = outline.model == ColorModel::Rgb && (outline.is_ycc || space == kYcc);
}

}  // namespace

Jpeg2000Outline read_jpeg2000_outline(Bytes file) {
  Jpeg2000Outline outline;
  ImageHeader& header = outline.header;
  outline.has_boxes = !matches(file, kCodestreamStart);
  if (outline.has_boxes) {
    const std::optional<IsoBox> stream = find_iso_box(file, "jp2c");
    if (!stream || stream->is_cut) {
      throw truncated_image(kJpeg2000);
    }
    read_codestream_size(file, stream->payload, outline);
    read_jp2_colors(find_iso_box(file, "jp2h").value_or(IsoBox{}).payload, outline);
    constexpr std::string_view kExifId = "JpgTiffExif->JP2";
    if (const std::optional<IsoBox> exif = find_iso_box(file, "uuid", kExifId)) {
      header.orientation = read_exif_orientation(exif->payload.subspan(kExifId.size()));
    }
  } else {
    read_codestream_size(file, file, outline);
    outline.model = outline.channels >= 3 ? ColorModel::Rgb : ColorModel::Gray;
  }

  const int others = outline.channels - color_count(outline.model);
  if (outline.model == ColorModel::Gray) {
    header.format = PixelFormat::Gray;
  } else if (outline.model == ColorModel::Rgb && others == 1) {
    header.format = PixelFormat::Rgba;
  }
  header.bands = others > 1 ? outline.channels : 0;
  return outline;
}

}  // namespace stoker::kernels
