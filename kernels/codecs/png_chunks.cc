#include <isa-l/crc.h>
#include <stoker/core/error.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/png_chunks.h>
#include <zlib.h>

#include <optional>

#include <vector>

namespace stoker::kernels {
namespace {

constexpr std::string_view kSignature = "\x89PNG\r\n\x1A\n";
constexpr int64_t kMaxDeflateRatio = 1032;

struct Chunk {
  std::string_view type;
  Bytes data;
  Bytes checked;  // The type and the data.
  uint32_t checksum;
};

// Walks over the whole chunks of a file, up to and including the end chunk.
class ChunkReader {
 public:
  explicit ChunkReader(Bytes file) {
    if (file.size() < kSignature.size()) {
      throw DataError(kTruncatedPng);
    }
    if (!matches(file, kSignature)) {
      throw DataError(
          "the PNG file is corrupt: its signature is altered, as by a copy in text mode");
    }
    rest_ = file.subspan(kSignature.size());
  }

  std::optional<Chunk> next() {
    constexpr size_t kFraming = 12;  // Length, type and checksum.
    if (rest_.size() < kFraming || read_unsigned(rest_.first(4)) > rest_.size() - kFraming) {
      if (matches(rest_, "IDAT", 4)) {
        throw DataError(kTruncatedPng);
      }
      return std::nullopt;
    }
    const size_t size = read_unsigned(rest_.first(4));
    const Chunk chunk{.type = {reinterpret_cast<const char*>(rest_.data()) + 4, 4},
                      .data = rest_.subspan(8, size),
                      .checked = rest_.subspan(4, 4 + size),
                      .checksum = read_unsigned(rest_.subspan(8 + size, 4))};
    rest_ = chunk.type == "IEND" ? Bytes{} : rest_.subspan(kFraming + size);
    return chunk;
  }

 private:
  Bytes rest_;
};

void verify_checksum(const Chunk& chunk) {
  if (crc32_gzip_refl(0, chunk.checked.data(), chunk.checked.size()) != chunk.checksum) {
    throw DataError("the PNG file is corrupt: its ", chunk.type,
                    " chunk does not match its checksum; fetch it again or remove it");
  }
}

// Before PNG had a chunk for EXIF, ImageMagick wrote it in hexadecimal, after three lines.
std::vector<uint8_t> exif_in_text(const Chunk& chunk) {
  using namespace std::string_view_literals;
  constexpr std::string_view kKeyword = "Raw profile type exif\0"sv;
  constexpr size_t kMostText = size_t{1} << 18;
  if ((chunk.type != "tEXt" && chunk.type != "zTXt") || !matches(chunk.data, kKeyword) ||
      chunk.data.size() == kKeyword.size()) {
    return {};
  }
  const Bytes stored = chunk.data.subspan(kKeyword.size());
  std::string text(stored.begin(), stored.end());
  if (chunk.type == "zTXt") {
    text.resize(kMostText);
    uLongf size = text.size();
    uncompress(reinterpret_cast<Bytef*>(text.data()), &size, stored.data() + 1, stored.size() - 1);
    text.resize(size);
  }
  for (int line = 0; line < 3; ++line) {
    text.erase(0, text.find('\n') + 1);
  }
  std::erase(text, '\n');
  std::vector<uint8_t> exif(text.size() / 2);
  for (size_t at = 0; at < exif.size(); ++at) {
    std::from_chars(&text[2 * at], &text[2 * at + 2], exif[at], 16);
  }
  return exif;
}

struct ColorType {
  PixelFormat format;
  int stored_channels;
};

ColorType color_type(int code) {
  switch (code) {
    case 0:
      return {PixelFormat::Gray, 1};
    case 2:
      return {PixelFormat::Rgb, 3};
    case 3:  // Palette.
      return {PixelFormat::Rgb, 1};
    case 4:  // With alpha.
      return {PixelFormat::Gray, 2};
    case 6:
      return {PixelFormat::Rgba, 4};
    default:
      throw DataError("the PNG file is corrupt: there is no colour type ", code);
  }
}

}  // namespace

PngOutline read_png_outline(Bytes file) {
  ChunkReader reader(file);
  const std::optional<Chunk> first = reader.next();
  if (!first) {
    throw DataError(kTruncatedPng);
  }
  if (first->type == "CgBI") {
    throw DataError("Apple's CgBI variant of PNG is not supported; convert it to standard PNG");
  }
  if (first->type != "IHDR" || first->data.size() != 13) {
    throw DataError("the PNG file is corrupt: it does not begin with a header chunk");
  }
  verify_checksum(*first);

  PngOutline outline;
  ImageHeader& header = outline.header;
  const ColorType color = color_type(first->data[9]);
  header.stored_width = read_unsigned(first->data.first(4));
  header.stored_height = read_unsigned(first->data.subspan(4, 4));
  header.format = color.format;
  check_declared_size(header, kMaxImageSide);

  int64_t compressed_bytes = 0;
  while (const std::optional<Chunk> chunk = reader.next()) {
    if (chunk->type == "IDAT") {
      compressed_bytes += std::ssize(chunk->data);
    }
    if (chunk->type == "eXIf") {
      header.orientation = read_exif_orientation(chunk->data);
    }
    if (const std::vector<uint8_t> exif = exif_in_text(*chunk); !exif.empty()) {
      header.orientation =
          read_exif_orientation(Bytes(exif).subspan(matches(exif, {"Exif\0\0", 6}) ? 6 : 0));
    }
    outline.has_end = chunk->type == "IEND";
  }
  const int pixel_bits = first->data[8] * color.stored_channels;
  if (header.stored_height * header.stored_width * pixel_bits >
      8 * compressed_bytes * kMaxDeflateRatio) {
    throw DataError("the PNG file is truncated or corrupt: ", compressed_bytes,
                    " bytes of data are too few for the ", header.stored_width, " x ",
                    header.stored_height, " pixels that it declares");
  }
  return outline;
}

std::vector<Bytes> verified_png_data(Bytes file) {
  std::vector<Bytes> data;
  bool is_past_data = false;
  ChunkReader reader(file);
  while (const std::optional<Chunk> chunk = reader.next()) {
    if (chunk->type == "PLTE" || chunk->type == "IDAT") {
      verify_checksum(*chunk);
    }
    is_past_data |= !data.empty() && chunk->type != "IDAT";
    if (chunk->type == "IDAT" && !is_past_data) {
      data.push_back(chunk->data);
    }
  }
  return data;
}

}  // namespace stoker::kernels
