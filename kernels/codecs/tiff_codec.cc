#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/samples.h>
#include <stoker/kernels/codecs/tiff_layout.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

Bytes read_tiff_palette(Scratchpad& scratch, const TiffReader& reader, int bits) {
  const uint16_t* red = nullptr;
  const uint16_t* green = nullptr;
  const uint16_t* blue = nullptr;
  reader.check(TIFFGetField(reader.get(), TIFFTAG_COLORMAP, &red, &green, &blue) != 0);
  const int64_t count = int64_t{1} << bits;
  // Entries have 16 bits, but some writers put 8-bit values in them.
  int all_bits = 0;
  for (int64_t i = 0; i < count; ++i) {
    all_bits |= red[i] | green[i] | blue[i];
  }
  const int shift = all_bits > UINT8_MAX ? 8 : 0;
  const std::span palette = scratch.allocate<uint8_t>(3 * count);
  for (int64_t i = 0; i < count; ++i) {
    palette[3 * i] = static_cast<uint8_t>(red[i] >> shift);
    palette[3 * i + 1] = static_cast<uint8_t>(green[i] >> shift);
    palette[3 * i + 2] = static_cast<uint8_t>(blue[i] >> shift);
  }
  return palette;
}

// Decodes the block whose corner is at `top` and `left`, and fills `out` with its first rows.
void read_tiff_block(const TiffReader& reader, bool is_tiled, int64_t top, int64_t left, int plane,
                     std::span<uint8_t> out) {
  TIFF* tiff = reader.get();
  const auto y = static_cast<uint32_t>(top);
  const auto x = static_cast<uint32_t>(left);
  const auto sample = static_cast<uint16_t>(plane);
  std::ranges::fill(out, 0);  // Not every codec reports a block that it leaves unfinished.
  const tmsize_t size = std::ssize(out);
  reader.check(size == (is_tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, sample),
                                                       out.data(), size)
                                 : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, sample),
                                                        out.data(), size)));
}

// Puts `count` pixels of one plane's row, from pixel `first` on, in their places among `out`.
void interleave_tiff_row(const TiffLayout& layout, const uint8_t* row, int64_t first, int64_t count,
                         int plane, uint8_t* out) {
  const int64_t size = size_of(layout.stored.dtype);
  const int channels = layout.block_channels();
  out += plane * size;
  if (layout.bits != 8 * size || size == 1) {
    unpack_samples(row, layout.bits, first * channels, count * channels, out, layout.planes);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(out + i * layout.planes * size, row + (first + i) * size, size);
  }
}

// Decodes only the blocks that the window touches.
void decode_tiff_blocks(Scratchpad& scratch, const TiffReader& reader, const TiffLayout& layout,
                        const DecodeTask& task) {
  StoredPixels stored = layout.stored;
  if (stored.model == ColorModel::Palette) {
    stored.palette = read_tiff_palette(scratch, reader, layout.bits);
  }
  PixelWriter writer(scratch, task, stored);
  const ImageWindow& window = task.window;
  const int64_t height = layout.block_height;
  const int64_t width = layout.block_width;
  const int64_t row_bytes = layout.block_row_bytes();
  const int64_t block_bytes = height * row_bytes;
  const std::span blocks = scratch.allocate<uint8_t>(layout.planes * block_bytes);
  uint8_t* pixels = scratch.allocate<uint8_t>(window.width * stored.pixel_bytes()).data();
  const bool is_interleaved = layout.planes == 1 && layout.bits == 8 * size_of(stored.dtype);

  for (int64_t top = window.top / height * height; top < window.bottom(); top += height) {
    const int64_t rows =
        layout.is_tiled ? height : std::min(height, layout.header.stored_height - top);
    for (int64_t left = window.left / width * width; left < window.right(); left += width) {
      for (int plane = 0; plane < layout.planes; ++plane) {
        read_tiff_block(reader, layout.is_tiled, top, left, plane,
                        blocks.subspan(plane * block_bytes, rows * row_bytes));
      }
      if (is_interleaved) {
        writer.write_rows({top, left, rows, width}, blocks.data(), row_bytes);
        continue;
      }
      const int64_t first = std::max(left, window.left);
      const int64_t count = std::min(left + width, window.right()) - first;
      for (int64_t y = std::max(top, window.top); y < std::min(top + rows, window.bottom()); ++y) {
        for (int plane = 0; plane < layout.planes; ++plane) {
          interleave_tiff_row(layout, &blocks[plane * block_bytes + (y - top) * row_bytes],
                              first - left, count, plane, pixels);
        }
        writer.write(y, first, count, pixels);
      }
    }
  }
}

// The whole image is converted, since libtiff's offsets go wrong inside subsampled blocks.
void decode_tiff_as_rgba(Scratchpad& scratch, const TiffReader& reader, const ImageHeader& header,
                         const DecodeTask& task) {
  const int64_t width = header.stored_width;
  const std::span raster = scratch.allocate<uint32_t>(header.stored_height * width);
  std::ranges::fill(raster, 0);
  // Asking for the file's own orientation leaves the pixels as they are stored. 1 stops at an
  // error.
  reader.check(TIFFReadRGBAImageOriented(reader.get(), static_cast<uint32_t>(width),
                                         static_cast<uint32_t>(header.stored_height), raster.data(),
                                         reader.tag<uint16_t>(TIFFTAG_ORIENTATION), 1) != 0);
  const ImageWindow& window = task.window;
  PixelWriter writer(scratch, task, {.model = ColorModel::Rgb, .channels = 3});
  uint8_t* row = scratch.allocate<uint8_t>(3 * window.width).data();
  for (int64_t y = window.top; y < window.bottom(); ++y) {
    for (int64_t i = 0; i < 3 * window.width; ++i) {
      row[i] = static_cast<uint8_t>(raster[y * width + window.left + i / 3] >> (8 * (i % 3)));
    }
    writer.write(y, window.left, window.width, row);
  }
}

void decode_tiff(CpuContext& cpu, const DecodeTask& task) {
  const TiffReader reader(task.file);
  const TiffLayout layout = read_tiff_layout(reader);
  if (layout.needs_rgba) {
    decode_tiff_as_rgba(cpu.scratchpad(), reader, layout.header, task);
  } else {
    decode_tiff_blocks(cpu.scratchpad(), reader, layout, task);
  }
}

ImageHeader read_tiff_header(Bytes file) { return read_tiff_layout(TiffReader(file)).header; }

}  // namespace

const ImageCodec kTiffCodec = {.read_header = read_tiff_header, .decode = decode_tiff};

}  // namespace stoker::kernels
