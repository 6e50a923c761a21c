#include <stoker/core/accidents.h>
#include <stoker/core/rounding.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/pixel_writer.h>
#include <stoker/kernels/codecs/samples.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

// Reads the numbers of a header or of a text file's pixels, between white space and comments.
class PnmText {
 public:
  explicit PnmText(Bytes text) : rest_(text) {}

  static bool separates(uint8_t c) { return c == ' ' || c == '#' || (c >= '\t' && c <= '\r'); }

  // Too large a one saturates. A bitmap's digits need nothing between them.
  int64_t number(bool is_one_digit = false) {
    while (separates(front())) {
      skip_separator();
    }
    int64_t value = 0;
    do {
      if (rest_[0] < '0' || rest_[0] > '9') {
        throw corrupt_image("PNM", "it has the byte ", int{rest_[0]}, " where a digit belongs");
      }
      value = std::min<int64_t>(10 * value + (rest_[0] - '0'), UINT32_MAX);
      rest_ = rest_.subspan(1);
    } while (!is_one_digit && !rest_.empty() && !separates(rest_[0]));
    return value;
  }

  // One character, or a comment with the end of its line.
  void skip_separator() {
    if (front() == '#') {
      while (front() != '\n' && front() != '\r') {
        rest_ = rest_.subspan(1);
      }
    }
    rest_ = rest_.subspan(1);
  }

  Bytes rest() const { return rest_; }

 private:
  uint8_t front() const {
    if (rest_.empty()) {
      throw truncated_image("PNM");
    }
    return rest_[0];
  }

  Bytes rest_;
};

struct PnmOutline {
  ImageHeader header;
  StoredPixels stored;
  bool is_text = false;
  bool is_bitmap = false;
  int bits = 0;  // Of a binary sample.
  int64_t row_bytes = 0;
  Bytes data;
};

PnmOutline read_pnm_outline(Bytes file) {
  if (file.size() > 2 && !PnmText::separates(file[2])) {
    throw DataError(explain_wrong_content(file, "an image in a known format"));
  }
  const int kind = file[1] - '1';
  PnmOutline outline = {.is_text = kind < 3, .is_bitmap = kind % 3 == 0};
  ImageHeader& header = outline.header;
  PnmText text(file.subspan(2));
  header.stored_width = text.number();
  header.stored_height = text.number();
  header.format = kind % 3 == 2 ? PixelFormat::Rgb : PixelFormat::Gray;
  const int64_t max_value = outline.is_bitmap ? 1 : text.number();
  const bool has_crlf = matches(text.rest(), "\r\n");
  text.skip_separator();
  check_declared_size(header, kMaxImageSide);
  if (max_value < 1 || max_value > UINT16_MAX) {
    throw corrupt_image("PNM", "its maximum value is ", max_value, ", not from 1 to 65535");
  }
  StoredPixels& stored = outline.stored;
  stored.channels = channel_count(header.format);
  stored.model = stored.channels == 3 ? ColorModel::Rgb : ColorModel::Gray;
  stored.set_max_value(static_cast<uint32_t>(max_value));

  outline.bits = outline.is_bitmap ? 1 : 8 * static_cast<int>(size_of(stored.dtype));
  const int64_t row_samples = header.stored_width * stored.channels;
  outline.row_bytes = outline.is_text ? row_samples : divide_up(row_samples * outline.bits, 8);
  const int64_t least_bytes = header.stored_height * outline.row_bytes;
  outline.data = text.rest();
  if (std::ssize(outline.data) < least_bytes) {
    throw too_few_bytes("PNM", header, file);
  }
  // One character ends the header, but a line of it written on Windows ends in two.
  if (has_crlf && std::ssize(outline.data) > least_bytes) {
    outline.data = outline.data.subspan(1);
  }
  return outline;
}

// In a bitmap 1 is black.
void invert_bits(std::span<uint8_t> row) {
  for (uint8_t& bit : row) {
    bit ^= 1;
  }
}

// Every number is read, since nothing else tells whether the file is complete.
void read_pnm_text(const PnmOutline& outline, std::span<uint8_t> row, PixelWriter& writer) {
  const int64_t width = outline.header.stored_width;
  const auto max_value = static_cast<int64_t>(outline.stored.max_value);
  PnmText text(outline.data);
  for (int64_t y = 0; y < outline.header.stored_height; ++y) {
    for (int64_t i = 0; i < width * outline.stored.channels; ++i) {
      const int64_t value = text.number(outline.is_bitmap);
      if (value > max_value) {
        throw corrupt_image("PNM", "row ", y, " has the value ", value, ", over its maximum of ",
                            max_value);
      }
      if (outline.bits == 16) {
        reinterpret_cast<uint16_t*>(row.data())[i] = static_cast<uint16_t>(value);
      } else {
        row[i] = static_cast<uint8_t>(value);
      }
    }
    if (outline.is_bitmap) {
      invert_bits(row);
    }
    writer.write(y, 0, width, row.data());
  }
}

void decode_pnm(CpuContext& cpu, const DecodeTask& task) {
  const PnmOutline outline = read_pnm_outline(task.file);
  const int64_t width = outline.header.stored_width;
  PixelWriter writer(cpu.scratchpad(), task, outline.stored);
  const std::span row = cpu.scratchpad().allocate<uint8_t>(width * outline.stored.pixel_bytes());
  if (outline.is_text) {
    read_pnm_text(outline, row, writer);
    return;
  }
  const ImageWindow& window = task.window;
  const int channels = outline.stored.channels;
  for (int64_t y = window.top; y < window.bottom(); ++y) {
    const uint8_t* in = outline.data.data() + y * outline.row_bytes;
    if (outline.bits == 8) {
      writer.write(y, 0, width, in);
      continue;
    }
    unpack_samples(in, outline.bits, window.left * channels, window.width * channels, row.data());
    if (outline.is_bitmap) {
      invert_bits(row.first(window.width));
    }
    writer.write(y, window.left, window.width, row.data());
  }
}

ImageHeader read_pnm_header(Bytes file) { return read_pnm_outline(file).header; }

}  // namespace

const ImageCodec kPnmCodec = {.read_header = read_pnm_header, .decode = decode_pnm};

}  // namespace stoker::kernels
