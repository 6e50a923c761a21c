#include <stoker/core/rounding.h>
#include <stoker/kernels/codecs/bmp_header.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/pixel_writer.h>
#include <stoker/kernels/codecs/samples.h>
#include <stoker/kernels/colour/pixel_runs.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace stoker::kernels {
namespace {

// The row of the image that is `y` in the file, and the reverse.
int64_t flip_bmp_row(const BmpOutline& bmp, int64_t y) {
  return bmp.is_top_down ? y : bmp.header.stored_height - 1 - y;
}

// Expands run-length coded rows into `out`, the window's indices. Pixels that the codes pass over
// are 0. Every code is read, since nothing else tells whether the file is complete.
void expand_bmp_runs(const BmpOutline& bmp, const ImageWindow& window, std::span<uint8_t> out) {
  constexpr int kEndOfRow = 0;
  constexpr int kEndOfImage = 1;
  constexpr int kMove = 2;
  std::ranges::fill(out, 0);
  Bytes rest = bmp.data;
  const auto take = [&](size_t count) {
    if (count > rest.size()) {
      throw truncated_image("BMP");
    }
    return std::exchange(rest, rest.subspan(count)).data();
  };
  int64_t x = 0;
  int64_t y = 0;
  // A run repeats one byte. Encoders let it reach into the row's padding.
  const auto put = [&](const uint8_t* bytes, int count, bool is_run) {
    const int64_t row = flip_bmp_row(bmp, y) - window.top;
    const int64_t end = row >= 0 && row < window.height ? std::min(x + count, window.right()) : 0;
    for (int64_t column = std::max(x, window.left); column < end; ++column) {
      const int64_t i = column - x;
      const uint8_t byte = bytes[is_run ? 0 : i * bmp.bits / 8];
      const int half = i % 2 == 0 ? byte >> 4 : byte & 15;
      out[row * window.width + column - window.left] =
          bmp.bits == 8 ? byte : static_cast<uint8_t>(half);
    }
    x += count;
  };
  const int64_t last_row = bmp.header.stored_height - 1;
  while (y < last_row || (y == last_row && x < bmp.header.stored_width)) {
    const uint8_t* code = take(2);
    if (code[0] > 0) {
      put(code + 1, code[0], /*is_run=*/true);
    } else if (code[1] == kEndOfRow) {
      x = 0;
      ++y;
    } else if (code[1] == kEndOfImage) {
      return;
    } else if (code[1] == kMove) {
      const uint8_t* move = take(2);
      x += move[0];
      y += move[1];
    } else {
      put(take(2 * divide_up(code[1] * bmp.bits, 16)), code[1], /*is_run=*/false);
    }
  }
  // An interrupted download may leave a file at its full size. Its zeros read as empty rows.
  if (matches(rest, std::string_view("\0\0\0\0\0\0\0\0", 8))) {
    throw truncated_image("BMP");
  }
}

// Takes each channel out of `count` pixels by its mask, and stretches it to the range of `T`.
template <class T>
void split_bmp_pixels(const BmpOutline& bmp, const uint8_t* in, int64_t count, int channels,
                      T* out) {
  constexpr uint64_t kFull = std::numeric_limits<T>::max();
  const size_t bytes = bmp.bits / 8;
  for (int c = 0; c < channels; ++c) {
    const int shift = std::countr_zero(bmp.masks[c]) % 32;
    const uint64_t most = bmp.masks[c] >> shift;
    if (most == kFull && sizeof(T) == 1 && shift % 8 == 0) {
      for (int64_t i = 0; i < count; ++i) {
        out[i * channels + c] = in[i * bytes + shift / 8];
      }
      continue;
    }
    const double scale = most == 0 ? 0 : double{kFull} / static_cast<double>(most);
    for (int64_t i = 0; i < count; ++i) {
      const uint32_t pixel = read_unsigned({in + i * bytes, bytes}, /*big_endian=*/false);
      const double level = static_cast<double>((pixel >> shift) & most) * scale;
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
      out[i * channels + c] = static_cast<T>(level + 0.5);
    }
  }
}

StoredPixels bmp_pixels(const BmpOutline& bmp, PixelFormat wanted) {
  if (bmp.bits <= 8) {
    return {.model = ColorModel::Palette, .palette = bmp.palette};
  }
  StoredPixels stored = {.model = ColorModel::Rgb, .channels = wanted == PixelFormat::Rgba ? 4 : 3};
  if (std::ranges::any_of(bmp.masks, [](uint32_t mask) { return std::popcount(mask) > 8; })) {
    stored.set_max_value(UINT16_MAX);
  }
  return stored;
}

void decode_bmp(CpuContext& cpu, const DecodeTask& task) {
  const BmpOutline bmp = read_bmp_outline(task.file);
  const ImageWindow& window = task.window;
  const StoredPixels stored = bmp_pixels(bmp, task.format);
  PixelWriter writer(cpu.scratchpad(), task, stored);
  if (bmp.is_run_length_coded) {
    const std::span indices = cpu.scratchpad().allocate<uint8_t>(window.height * window.width);
    expand_bmp_runs(bmp, window, indices);
    writer.write_rows(window, indices.data(), window.width);
    return;
  }
  const bool is_bgr = bmp.bits == 24 && stored.channels == 3 && bmp.masks[0] == 0xFF0000 &&
                      bmp.masks[1] == 0xFF00 && bmp.masks[2] == 0xFF;
  uint8_t* row = cpu.scratchpad().allocate<uint8_t>(window.width * stored.pixel_bytes()).data();
  for (int64_t y = window.top; y < window.bottom(); ++y) {
    const uint8_t* in = bmp.data.data() + flip_bmp_row(bmp, y) * bmp.row_bytes;
    const uint8_t* first = in + window.left * bmp.bits / 8;
    if (bmp.bits < 8) {
      unpack_samples(in, bmp.bits, window.left, window.width, row);
    } else if (stored.dtype == DType::UInt16) {
      split_bmp_pixels(bmp, first, window.width, stored.channels, reinterpret_cast<uint16_t*>(row));
    } else if (is_bgr) {
      rearrange_channels(first, 3, row, window.width);
    } else if (bmp.bits > 8) {
      split_bmp_pixels(bmp, first, window.width, stored.channels, row);
    }
    writer.write(y, window.left, window.width, bmp.bits == 8 ? first : row);
  }
}

ImageHeader read_bmp_header(Bytes file) { return read_bmp_outline(file).header; }

}  // namespace

const ImageCodec kBmpCodec = {.read_header = read_bmp_header, .decode = decode_bmp};

}  // namespace stoker::kernels
