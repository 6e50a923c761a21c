#include <stoker/kernels/copy/shuffle.h>

#include <stoker/kernels/simd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/copy/shuffle.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR  // It has no byte shuffles.

int64_t gather_columns(const CopyBlock& /*block*/) { return 0; }
int64_t transpose_channels(const CopyBlock& /*block*/) { return 0; }

#else

namespace hn = hwy::HWY_NAMESPACE;

// Byte shuffles do not cross 16-byte blocks on any target.
constexpr int64_t kBytes = 16;
constexpr hn::Full128<uint8_t> kTag;
using Bytes = hn::Vec<hn::Full128<uint8_t> >;

HWY_INLINE Bytes load(const void* from) {
  return hn::LoadU(kTag, static_cast<const uint8_t*>(from));
}

HWY_INLINE void store(Bytes bytes, void* to) { hn::StoreU(bytes, kTag, static_cast<uint8_t*>(to)); }

int64_t gather_columns(const CopyBlock& block) {
  const auto [out, in, item, rows, columns, channels] = block;
  const int64_t gap = std::abs(columns.in_stride);
  if (columns.out_stride != item || gap < item || gap + item > kBytes) {
    return 0;
  }

  // Whole vectors are loaded and stored, so the last step must leave that much room in the row.
  const int64_t step = (kBytes - item) / gap + 1;
  const int64_t last = columns.extent - (kBytes + item - 1) / item;
  if (last < 0) {
    return 0;
  }

  const int64_t lead = columns.in_stride < 0 ? kBytes - item : 0;
  std::array<uint8_t, kBytes> sources{};
  for (int64_t column = 0; column < step; ++column) {
    for (int64_t byte = 0; byte < item; ++byte) {
      sources[column * item + byte] =
          static_cast<uint8_t>(lead + column * columns.in_stride + byte);
    }
  }
  const Bytes table = load(sources.data());

  int64_t x = 0;
  for (int64_t y = 0; y < rows.extent; ++y) {
    const std::byte* in_row = in + y * rows.in_stride;
    std::byte* out_row = out + y * rows.out_stride;
    for (x = 0; x <= last; x += step) {
      const Bytes bytes = load(in_row + (x * columns.in_stride - lead));
      store(hn::TableLookupBytes(bytes, table), out_row + x * item);
    }
  }
  return x;
}

// For each output vector and input vector, which bytes to take. 0x80 takes none.
template <int kChannels>
using Routes = std::array<std::array<std::array<uint8_t, kBytes>, kChannels>, kChannels>;

template <int kChannels>
Routes<kChannels> route_channels(int64_t item, bool to_planes, bool reversed) {
  Routes<kChannels> routes;
  std::memset(&routes, 0x80, sizeof routes);
  for (int64_t out_start = 0; out_start < kBytes; out_start += item) {
    const int64_t in_start = reversed ? kBytes - item - out_start : out_start;
    for (int64_t channel = 0; channel < kChannels; ++channel) {
      const int64_t in_plane = channel * kBytes;
      const int64_t in_pixel = channel * item;
      const int64_t from = to_planes ? in_start * kChannels + in_pixel : in_start + in_plane;
      const int64_t to = to_planes ? out_start + in_plane : out_start * kChannels + in_pixel;
      for (int64_t byte = 0; byte < item; ++byte) {
        routes[to / kBytes][from / kBytes][to % kBytes + byte] =
            static_cast<uint8_t>(from % kBytes + byte);
      }
    }
  }
  return routes;
}

// A few channels: every output vector is put together from every input vector.
template <int kChannels>
int64_t shuffle_channels(const CopyBlock& block, bool to_planes) {
  const auto [out, in, item, rows, columns, channels] = block;
  const int64_t step = kBytes / item;
  const bool reversed = columns.in_stride < 0;
  const int64_t lowest_column = reversed ? step - 1 : 0;
  const int64_t in_gap = to_planes ? kBytes : channels.in_stride;
  const int64_t out_gap = to_planes ? channels.out_stride : kBytes;
  const Routes<kChannels> routes = route_channels<kChannels>(item, to_planes, reversed);

  for (int64_t y = 0; y < rows.extent; ++y) {
    for (int64_t next = 0; next < columns.extent; next += step) {
      const int64_t x = std::min(next, columns.extent - step);  // The last step overlaps.
      const std::byte* from = in + (y * rows.in_stride + (x + lowest_column) * columns.in_stride);
      std::byte* to = out + (y * rows.out_stride + x * columns.out_stride);
      std::array<Bytes, kChannels> inputs;
#pragma GCC unroll 8
      for (int i = 0; i < kChannels; ++i) {
        inputs[i] = load(from + i * in_gap);
      }
#pragma GCC unroll 4
      for (int o = 0; o < kChannels; ++o) {
        Bytes bytes = hn::Zero(kTag);
#pragma GCC unroll 8
        for (int i = 0; i < kChannels; ++i) {
          bytes = hn::Or(bytes, hn::TableLookupBytesOr0(inputs[i], load(routes[o][i].data())));
        }
        store(bytes, to + o * out_gap);
      }
    }
  }
  return columns.extent;
}

// Transposes a square of items, and stores `count` lines of the result from line `first` on.
template <class Item>
HWY_INLINE void transpose_square(const std::byte* in, int64_t in_gap, std::byte* out,
                                 int64_t out_gap, int64_t first, int64_t count) {
  constexpr int kSide = kBytes / sizeof(Item);
  const hn::Full128<Item> d;
  std::array<hn::Vec<decltype(d)>, kSide> lines;
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) {
    lines[i] = hn::BitCast(d, load(in + i * in_gap));
  }
#pragma GCC unroll 4
  for (int width = 1; width < kSide; width *= 2) {
    const auto previous = lines;
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      lines[2 * i] = hn::InterleaveLower(d, previous[i], previous[i + kSide / 2]);
      lines[2 * i + 1] = hn::InterleaveUpper(d, previous[i], previous[i + kSide / 2]);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) {
    if (i >= first && i < first + count) {
      store(hn::BitCast(kTag, lines[i]), out + (i - first) * out_gap);
    }
  }
}

// Many channels: a matrix transposition. Channels are dense in the input, columns in the output.
template <class Item>
int64_t transpose_squares(const CopyBlock& block) {
  constexpr int64_t kSide = kBytes / sizeof(Item);
  constexpr int64_t kStrip = 4 * kSide;  // One cache line of each output row at a time.
  const auto [out, in, item, rows, columns, channels] = block;
  // A pixel shorter than a vector is loaded with part of the next, so the last one is left out.
  const int64_t count = std::min(channels.extent, kSide);
  const int64_t first = columns.in_stride < 0 ? kSide - count : 0;
  const int64_t width = columns.extent - (count < kSide ? 1 : 0);
  if (width < kSide) {
    return 0;
  }
  for (int64_t y = 0; y < rows.extent; ++y) {
    for (int64_t strip = 0; strip < width; strip += kStrip) {
      const int64_t strip_end = std::min(strip + kStrip, width);
      for (int64_t next_channel = 0; next_channel < channels.extent; next_channel += kSide) {
        const int64_t c = std::min(next_channel, channels.extent - count);
        for (int64_t next = strip; next < strip_end; next += kSide) {
          const int64_t x = std::min(next, width - kSide);
          transpose_square<Item>(
              in + (y * rows.in_stride + x * columns.in_stride + (c - first) * item),
              columns.in_stride, out + (y * rows.out_stride + c * channels.out_stride + x * item),
              channels.out_stride, first, count);
        }
      }
    }
  }
  return width;
}

int64_t transpose_channels(const CopyBlock& block) {
  const auto [out, in, item, rows, columns, channels] = block;
  if ((item != 1 && item != 2 && item != 4) || columns.extent * item < kBytes) {
    return 0;
  }

  const int64_t pixel = channels.extent * item;
  const bool to_planes = channels.in_stride == item && columns.out_stride == item;
  const int64_t gap = std::abs(columns.in_stride);
  if (to_planes && (pixel >= kBytes || (channels.extent > 4 && gap + pixel >= kBytes))) {
    if (item == 1) {
      return transpose_squares<uint8_t>(block);
    }
    return item == 2 ? transpose_squares<uint16_t>(block) : transpose_squares<uint32_t>(block);
  }

  const bool from_planes =
      gap == item && channels.out_stride == item && columns.out_stride == pixel;
  if (!from_planes && !(to_planes && gap == pixel)) {
    return 0;
  }
  constexpr std::array kByChannels = {shuffle_channels<2>, shuffle_channels<3>, shuffle_channels<4>,
                                      shuffle_channels<5>, shuffle_channels<6>, shuffle_channels<7>,
                                      shuffle_channels<8>};
  if (channels.extent < 2 || channels.extent - 2 >= std::ssize(kByChannels)) {
    return 0;
  }
  return kByChannels[channels.extent - 2](block, !from_planes);
}

#endif

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(gather_columns);
HWY_EXPORT(transpose_channels);

int64_t gather_columns(const CopyBlock& block) {
  return HWY_DYNAMIC_DISPATCH(gather_columns)(block);
}

int64_t transpose_channels(const CopyBlock& block) {
  return HWY_DYNAMIC_DISPATCH(transpose_channels)(block);
}

}  // namespace stoker::kernels
#endif
