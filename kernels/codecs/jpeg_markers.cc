#include <stoker/core/error.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/jpeg_markers.h>

#include <algorithm>
#include <optional>

namespace stoker::kernels {
namespace {

using namespace std::string_view_literals;

constexpr int64_t kMaxSide = 65500;  // libjpeg's limit.

// Arithmetic coding can hold a flat image of any size in a few bytes, so the bound that follows
// from the file's size starts only here, at about 22 million pixels in colour.
constexpr int64_t kFreeArithmeticBlocks = int64_t{1} << 20;

constexpr uint8_t kEndOfImage = 0xD9;
constexpr uint8_t kStartOfScan = 0xDA;
constexpr uint8_t kExifSegment = 0xE1;

bool starts_frame(uint8_t marker) {
  return (marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

struct Segment {
  uint8_t marker;
  Bytes payload;
};

// Walks from segment to segment, over coded data, restart markers and stray bytes.
class SegmentReader {
 public:
  SegmentReader(Bytes file, size_t offset) : rest_(file.subspan(offset)) {}

  // Nothing if the file ends first.
  std::optional<Segment> next() {
    const std::optional<uint8_t> marker = next_marker();
    if (!marker) {
      return std::nullopt;
    }
    if (*marker == kEndOfImage) {
      return Segment{*marker, {}};
    }
    if (rest_.size() < 2) {
      return std::nullopt;
    }
    const size_t length = std::max(read_unsigned(rest_.first(2)), 2U);
    if (rest_.size() < length) {
      return std::nullopt;
    }
    const Segment segment{*marker, rest_.subspan(2, length - 2)};
    rest_ = rest_.subspan(length);
    return segment;
  }

 private:
  std::optional<uint8_t> next_marker() {
    while (rest_.size() >= 2) {
      const void* found = std::memchr(rest_.data(), 0xFF, rest_.size() - 1);
      if (found == nullptr) {
        break;
      }
      rest_ = rest_.subspan(static_cast<const uint8_t*>(found) - rest_.data() + 1);
      const uint8_t marker = rest_[0];
      if (marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD8)) {
        rest_ = rest_.subspan(1);
        return marker;
      }
    }
    return std::nullopt;
  }

  Bytes rest_;
};

[[noreturn]] void throw_corrupt(std::string_view cause) {
  throw DataError("the JPEG file is corrupt: ", cause);
}

void check_coding(uint8_t marker, int precision, size_t components) {
  const auto refuse = [](const auto&... kind) {
    throw DataError(kind..., " is not supported; convert the file to 8-bit JPEG or to PNG");
  };
  if ((marker & 4) != 0) {
    refuse("hierarchical JPEG");
  }
  if ((marker & 3) == 3) {
    refuse("lossless JPEG");
  }
  if (precision != 8) {
    refuse("JPEG with ", precision, "-bit samples");
  }
  if (components != 1 && components != 3 && components != 4) {
    refuse("JPEG with ", components, " components");
  }
}

// A lower bound on the 8 x 8 blocks of all components, each described by three bytes.
int64_t count_blocks(const ImageHeader& header, Bytes components) {
  int max_across = 0;
  int max_down = 0;
  int blocks_per_unit = 0;
  for (size_t i = 1; i < components.size(); i += 3) {
    const int across = components[i] >> 4;
    const int down = components[i] & 15;
    if (across < 1 || across > 4 || down < 1 || down > 4) {
      throw_corrupt("bad sampling factors");
    }
    max_across = std::max(max_across, across);
    max_down = std::max(max_down, down);
    blocks_per_unit += across * down;
  }
  const int pixels_per_unit = std::max(64 * max_across * max_down, 1);
  return header.stored_height * header.stored_width * blocks_per_unit / pixels_per_unit;
}

JpegFrame parse_frame(Bytes file, const Segment& segment) {
  const Bytes payload = segment.payload;
  if (payload.size() < 6 || payload.size() != 6 + size_t{3} * payload[5]) {
    throw_corrupt("its frame header has the wrong length");
  }
  check_coding(segment.marker, payload[0], payload[5]);
  JpegFrame frame;
  frame.header.stored_height = read_unsigned(payload.subspan(1, 2));
  frame.header.stored_width = read_unsigned(payload.subspan(3, 2));
  frame.header.format = payload[5] == 1 ? PixelFormat::Gray : PixelFormat::Rgb;
  frame.arithmetic = (segment.marker & 8) != 0;
  frame.height_offset = payload.data() + 1 - file.data();
  check_declared_size(frame.header, kMaxSide);

  // Huffman coding spends at least one bit on each block.
  const int64_t blocks = count_blocks(frame.header, payload.subspan(6));
  if (blocks > 8 * std::ssize(file) && (!frame.arithmetic || blocks > kFreeArithmeticBlocks)) {
    throw DataError("the JPEG file is truncated or corrupt: ", file.size(),
                    " bytes are too few for the ", frame.header.stored_width, " x ",
                    frame.header.stored_height, " pixels that it declares");
  }
  return frame;
}

}  // namespace

JpegFrame read_jpeg_frame(Bytes file) {
  std::optional<JpegFrame> frame;
  Bytes exif;
  SegmentReader reader(file, 2);
  while (const std::optional<Segment> segment = reader.next()) {
    const auto [marker, payload] = *segment;
    if (marker == kExifSegment && exif.empty() && matches(payload, "Exif\0\0"sv)) {
      exif = payload;
    } else if (starts_frame(marker)) {
      if (frame) {
        throw_corrupt("it has two frame headers");
      }
      frame = parse_frame(file, *segment);
    } else if (marker == kEndOfImage) {
      throw_corrupt("its end marker comes before any pixels");
    } else if (marker == kStartOfScan) {
      if (!frame) {
        throw_corrupt("it has no frame header");
      }
      frame->header.orientation = read_exif_orientation(exif);
      frame->scan_offset = payload.data() + payload.size() - file.data();
      return *frame;
    }
  }
  throw DataError(kTruncatedJpeg);
}

bool has_end_marker(Bytes file, const JpegFrame& frame) {
  if (matches(file, "\xFF\xD9", std::max(file.size() - 2, frame.scan_offset))) {
    return true;
  }
  SegmentReader reader(file, frame.scan_offset);
  while (const std::optional<Segment> segment = reader.next()) {
    if (segment->marker == kEndOfImage) {
      return true;
    }
  }
  return false;
}

}  // namespace stoker::kernels
