#pragma once

#include <stoker/kernels/resample/passes.h>
#include <stoker/scratchpad/scratchpad.h>

#include <span>

namespace stoker::kernels {

/// Output pixel i is the sum of `count` input pixels from `first[i]` on, each times its weight.
struct Taps {
  std::span<const int64_t> first;
  std::span<const float> weights;
  int64_t count = 1;

  int64_t pixels() const { return std::ssize(first); }

  /// The taps of one output pixel.
  Taps only(int64_t pixel) const {
    return {first.subspan(pixel, 1), weights.subspan(pixel * count, count), count};
  }
};

/// Rows of densely packed pixels, `stride` bytes apart.
template <class Byte>
struct Rows {
  Byte* data;
  int64_t stride;

  Byte* operator[](int64_t row) const { return data + row * stride; }
};

/// Resamples any number of planes of one shape, in tiles that stay in cache.
class PlaneResampler {
 public:
  /// With more taps on an axis, fixed-point errors could add up to a whole level.
  static constexpr int64_t kMostFixedPointTaps = 32;

  /// The taps, and what this allocates in `scratchpad`, must outlive it.
  PlaneResampler(Scratchpad& scratchpad, DType in, DType out, const Taps& y, const Taps& x,
                 int64_t channels);

  void operator()(Rows<const std::byte> in, Rows<std::byte> out) const;

 private:
  /// Output pixels [begin, begin + pixels) of a row, and the input pixels that they read.
  struct Tile {
    int64_t begin, pixels, in_begin, in_pixels;
  };

  Tile tile_at(int64_t begin) const;
  void resample_tile(Rows<const std::byte> in, Rows<std::byte> out, int64_t top,
                     const Tile& tile) const;

  Taps y_, x_;
  int64_t channels_, in_pixel_bytes_, out_pixel_bytes_;
  bool only_picks_pixels_;
  ResamplePasses passes_{};
  const std::byte* y_weights_ = nullptr;
  const std::byte* x_weights_ = nullptr;
  int64_t tile_pixels_ = 0;
  int64_t pitch_ = 0;  // Values between the rows of `strip_`.
  std::byte* strip_ = nullptr;
  std::byte* columns_ = nullptr;
};

/// Resamples along one axis alone: `out[i]` is the sum that `taps` makes of the rows of `in`, which
/// have `length` elements each.
void blend_rows(const Taps& taps, int64_t length, Rows<const std::byte> in, DType in_dtype,
                Rows<std::byte> out, DType out_dtype);

}  // namespace stoker::kernels
