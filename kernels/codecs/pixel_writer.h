#pragma once

#include <stoker/kernels/codecs/image.h>

#include <array>

namespace stoker::kernels {

/// What the first samples of a stored pixel mean.
enum class ColorModel : uint8_t {
  Gray,
  InvertedGray,  ///< 0 is white.
  Palette,
  Rgb,
  Lab,   ///< CIE L*a*b* under D50. The last two are signed numbers, in unsigned elements.
  Cmyk,  ///< 0 is no ink.
};

/// How many samples that takes.
constexpr int color_count(ColorModel model) {
  if (model == ColorModel::Cmyk) {
    return 4;
  }
  return model == ColorModel::Rgb || model == ColorModel::Lab ? 3 : 1;
}

/// Interleaved pixels as a codec gives them, with each sample in an element of native byte order.
struct StoredPixels {
  ColorModel model = ColorModel::Gray;
  int channels = 1;  ///< Alpha, if there is any, comes right after the colours.
  DType dtype = DType::UInt8;
  double max_value = 255;  ///< Full intensity.
  bool is_premultiplied = false;
  Bytes palette;  ///< Red, green and blue. Indices, of 8 or 16 bits, are black beyond it.

  /// Also chooses the narrower of uint8 and uint16 that holds it.
  void set_max_value(uint32_t value) {
    max_value = value;
    dtype = value > UINT8_MAX ? DType::UInt16 : DType::UInt8;
  }
  int64_t pixel_bytes() const { return channels * size_of(dtype); }
};

/// Turns stored pixels into a task's output, so that every format converts them alike.
class PixelWriter {
 public:
  /// `task` and the palette must outlive it. Throws DataError if such pixels cannot give what the
  /// task asks for.
  PixelWriter(Scratchpad& scratch, const DecodeTask& task, const StoredPixels& stored);

  /// Whether the stored pixels are the output's already.
  bool only_copies() const { return route_ == Route::Copy; }

  /// Takes the `count` pixels that start at column `left` of row `y`, and ignores those outside the
  /// window. Throws DataError if one is not an index that the task can hold.
  void write(int64_t y, int64_t left, int64_t count, const void* pixels);

  /// The same for an `area` of the image, whose rows are `stride` bytes apart.
  void write_rows(const ImageWindow& area, const uint8_t* pixels, int64_t stride);

 private:
  enum class Route : uint8_t {
    Copy,
    ThroughBytes,  ///< When 8 bits lose nothing, or are all that is wanted.
    ThroughReals,
    Indices,
  };

  Route choose_route() const;
  /// The samples of a pixel that the output depends on.
  int used_channels() const;

  void prepare_bytes(Scratchpad& scratch);
  const uint8_t* to_bytes(const uint8_t* in, int64_t count);
  void write_through_bytes(const uint8_t* in, int64_t count, uint8_t* out);
  void write_through_reals(const uint8_t* in, int64_t count, uint8_t* out);
  void write_indices(const uint8_t* in, int64_t count, uint8_t* out);

  const DecodeTask& task_;
  StoredPixels stored_;
  Route route_;
  PixelFormat byte_format_ = PixelFormat::Gray;
  std::array<uint8_t, 256> levels_{};  // What each stored byte becomes.
  bool keeps_levels_ = true;
  // Each holds a row of the window.
  uint8_t* stored_bytes_ = nullptr;
  uint8_t* output_bytes_ = nullptr;
  double* stored_reals_ = nullptr;
  double* output_reals_ = nullptr;
  uint8_t* widened_ = nullptr;  // The output element for each byte.
};

}  // namespace stoker::kernels
