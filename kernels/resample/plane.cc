#include <stoker/core/rounding.h>
#include <stoker/kernels/resample/plane.h>

#include <algorithm>
#include <cstring>

namespace stoker::kernels {
namespace {

/// Values in one row of a tile, which then takes 128 KiB on AVX2. Narrower tiles would fit the
/// first-level cache, but measure slower.
constexpr int64_t kTileValues = 2048;

/// The most lanes that the passes use.
constexpr int64_t kMostLanes = 16;

/// Rounds running totals, so that each pixel's weights still sum to one and flat areas stay flat.
const std::byte* fixed_point_weights(Scratchpad& scratchpad, const Taps& taps) {
  const auto fixed = scratchpad.allocate<int16_t>(std::ssize(taps.weights));
  for (int64_t at = 0; at < std::ssize(fixed); at += taps.count) {
    float total = 1;  // Positive throughout, so that truncating rounds down.
    int spent = kFixedPointOne;
    for (int64_t tap = at; tap < at + taps.count; ++tap) {
      total += taps.weights[tap];
      const int due = (static_cast<int>(total * (2 * kFixedPointOne)) + 1) >> 1;
      fixed[tap] = static_cast<int16_t>(due - spent);
      spent = due;
    }
  }
  return std::as_bytes(fixed).data();
}

/// `kBytes` is `bytes` where that is a common size, and otherwise zero.
template <int64_t kBytes>
void pick_pixels(const std::byte* in, std::span<const int64_t> columns, int64_t bytes,
                 std::byte* out) {
  const int64_t size = kBytes != 0 ? kBytes : bytes;
  for (const int64_t column : columns) {
    std::memcpy(out, in + column * size, size);
    out += size;
  }
}

auto pixel_picker(int64_t bytes) {
  switch (bytes) {
    case 1:
      return pick_pixels<1>;
    case 2:
      return pick_pixels<2>;
    case 3:
      return pick_pixels<3>;
    case 4:
      return pick_pixels<4>;
    case 6:
      return pick_pixels<6>;
    case 8:
      return pick_pixels<8>;
    case 12:
      return pick_pixels<12>;
    default:
      return pick_pixels<0>;
  }
}

void pick_plane(Rows<const std::byte> in, std::span<const int64_t> rows,
                std::span<const int64_t> columns, int64_t pixel_bytes, Rows<std::byte> out) {
  const auto pick = pixel_picker(pixel_bytes);
  const size_t row_bytes = columns.size() * pixel_bytes;
  const auto has_gap = [](int64_t left, int64_t right) { return right != left + 1; };
  const bool is_run = std::ranges::adjacent_find(columns, has_gap) == columns.end();
  for (int64_t y = 0; y < std::ssize(rows); ++y) {
    if (is_run) {
      std::memcpy(out[y], in[rows[y]] + columns[0] * pixel_bytes, row_bytes);
    } else if (y > 0 && rows[y] == rows[y - 1]) {
      std::memcpy(out[y], out[y - 1], row_bytes);
    } else {
      pick(in[rows[y]], columns, pixel_bytes, out[y]);
    }
  }
}

}  // namespace

PlaneResampler::PlaneResampler(Scratchpad& scratchpad, DType in, DType out, const Taps& y,
                               const Taps& x, int64_t channels)
    : y_(y),
      x_(x),
      channels_(channels),
      in_pixel_bytes_(channels * size_of(in)),
      out_pixel_bytes_(channels * size_of(out)),
      only_picks_pixels_(in == out && y.count == 1 && x.count == 1) {
  if (only_picks_pixels_) {
    return;
  }
  const bool fixed_point = in == DType::UInt8 && out == DType::UInt8 &&
                           std::max(y.count, x.count) <= kMostFixedPointTaps;
  passes_ = resample_passes(in, out, fixed_point);
  y_weights_ = fixed_point ? fixed_point_weights(scratchpad, y) : std::as_bytes(y.weights).data();
  x_weights_ = fixed_point ? fixed_point_weights(scratchpad, x) : std::as_bytes(x.weights).data();

  // Neighbouring tiles both blend the rows of the input that they share, so a tile is several
  // times as wide as the filter.
  const int64_t in_pixels = std::abs(x.first.back() - x.first.front()) + x.count;
  const int64_t widest = std::max(kTileValues / channels, 8 * x.count);
  const int64_t tiles = (std::max(in_pixels, x.pixels()) + widest - 1) / widest;
  tile_pixels_ = (x.pixels() + tiles - 1) / tiles;
  if (tile_pixels_ > kMostLanes) {
    tile_pixels_ = round_up(tile_pixels_, kMostLanes);
  }

  int64_t longest = 0;
  for (int64_t begin = 0; begin < x.pixels(); begin += tile_pixels_) {
    const Tile tile = tile_at(begin);
    longest = std::max({longest, tile.pixels, tile.in_pixels});
  }
  // An odd number of cache lines spreads the rows over the cache's sets.
  const int64_t line_values = 64 / passes_.value_bytes;
  pitch_ = round_up(longest * channels, line_values) | line_values;
  const size_t bytes = passes_.lanes * pitch_ * passes_.value_bytes;
  strip_ = scratchpad.allocate_bytes(2 * bytes);
  columns_ = strip_ + bytes;
  // Spare lanes are computed too, and must not hold denormal floats, which are slow.
  if (!fixed_point) {
    std::memset(strip_, 0, 2 * bytes);
  }
}

PlaneResampler::Tile PlaneResampler::tile_at(int64_t begin) const {
  const int64_t pixels = std::min(tile_pixels_, x_.pixels() - begin);
  const auto [low, high] = std::minmax(x_.first[begin], x_.first[begin + pixels - 1]);
  return {begin, pixels, low, high - low + x_.count};
}

void PlaneResampler::operator()(Rows<const std::byte> in, Rows<std::byte> out) const {
  if (only_picks_pixels_) {
    pick_plane(in, y_.first, x_.first, in_pixel_bytes_, out);
    return;
  }
  for (int64_t top = 0; top < y_.pixels(); top += passes_.lanes) {
    for (int64_t begin = 0; begin < x_.pixels(); begin += tile_pixels_) {
      resample_tile(in, out, top, tile_at(begin));
    }
  }
}

void PlaneResampler::resample_tile(Rows<const std::byte> in, Rows<std::byte> out, int64_t top,
                                   const Tile& tile) const {
  const int64_t value_bytes = passes_.value_bytes;
  const int64_t rows = std::min(passes_.lanes, y_.pixels() - top);
  const int64_t in_length = tile.in_pixels * channels_;
  const int64_t out_length = tile.pixels * channels_;

  // Each step reads one of the two buffers and writes the other.
  for (int64_t y = top; y < top + rows; ++y) {
    passes_.blend_rows(in[y_.first[y]] + tile.in_begin * in_pixel_bytes_, in.stride,
                       y_weights_ + y * y_.count * value_bytes, y_.count, in_length,
                       strip_ + (y - top) * pitch_ * value_bytes);
  }
  passes_.rows_to_columns(strip_, pitch_, in_length, columns_);
  passes_.blend_columns(columns_, &x_.first[tile.begin], tile.in_begin,
                        x_weights_ + tile.begin * x_.count * value_bytes, x_.count, tile.pixels,
                        channels_, strip_);
  passes_.columns_to_rows(strip_, out_length, columns_, pitch_);
  for (int64_t row = 0; row < rows; ++row) {
    passes_.store_row(columns_ + row * pitch_ * value_bytes, out_length,
                      out[top + row] + tile.begin * out_pixel_bytes_);
  }
}

void blend_rows(const Taps& taps, int64_t length, Rows<const std::byte> in, DType in_dtype,
                Rows<std::byte> out, DType out_dtype) {
  const ResamplePasses passes = resample_passes(in_dtype, out_dtype, false);
  alignas(64) std::byte row[kTileValues * sizeof(float)];
  const int64_t in_bytes = size_of(in_dtype);
  const int64_t out_bytes = size_of(out_dtype);
  for (int64_t y = 0; y < taps.pixels(); ++y) {
    const std::byte* weights = std::as_bytes(taps.only(y).weights).data();
    for (int64_t at = 0; at < length; at += kTileValues) {
      const int64_t part = std::min(kTileValues, length - at);
      passes.blend_rows(in[taps.first[y]] + at * in_bytes, in.stride, weights, taps.count, part,
                        row);
      passes.store_row(row, part, out[y] + at * out_bytes);
    }
  }
}

}  // namespace stoker::kernels
