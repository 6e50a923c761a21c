#include <stoker/kernels/copy/shuffle.h>

#include <stoker/kernels/simd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/copy/shuffle.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR  // It has no byte shuffles.

int64_t gather_columns(const CopyBlock& /*block*/, std::span<const int64_t> /*offsets*/) {
  return 0;
}
bool transpose_channels(const CopyBlock& /*block*/) { return false; }
bool transpose_tile(const Tile& /*tile*/) { return false; }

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

int64_t gather_columns(const CopyBlock& block, std::span<const int64_t> offsets) {
  const auto [out, in, item, rows, columns, channels] = block;
  const int64_t pixel = item * std::ssize(offsets);
  const auto [lowest, highest] = std::ranges::minmax(offsets);
  const int64_t reach = highest - lowest + item;
  const int64_t gap = std::abs(columns.in_stride);
  if (columns.out_stride != pixel || gap == 0 || std::max(pixel, reach) > kBytes) {
    return 0;
  }

  // Whole vectors are loaded and stored, so the last step must leave that much room in the row.
  const int64_t step = std::min((kBytes - reach) / gap + 1, kBytes / pixel);
  const int64_t last =
      columns.extent - std::max((kBytes + pixel - 1) / pixel, (kBytes - reach + gap - 1) / gap + 1);
  if (last < 0 || step * std::ssize(offsets) == 1) {
    return 0;
  }

  const int64_t lead = (columns.in_stride < 0 ? kBytes - reach : 0) - lowest;
  std::array<uint8_t, kBytes> sources{};
  auto source = sources.begin();
  for (int64_t column = 0; column < step; ++column) {
    for (const int64_t offset : offsets) {
      for (int64_t byte = 0; byte < item; ++byte) {
        *source++ = static_cast<uint8_t>(lead + column * columns.in_stride + offset + byte);
      }
    }
  }
  const Bytes table = load(sources.data());

  for (int64_t y = 0; y < rows.extent; ++y) {
    const std::byte* from = in + y * rows.in_stride;
    std::byte* to = out + y * rows.out_stride;
    const std::byte* ahead = block.next_row(y);
#pragma GCC unroll 2
    for (int64_t x = 0; x < last; x += step) {
      hwy::Prefetch(ahead + x * gap);
      store(hn::TableLookupBytes(load(from + (x * columns.in_stride - lead)), table),
            to + x * pixel);
    }
    store(hn::TableLookupBytes(load(from + (last * columns.in_stride - lead)), table),
          to + last * pixel);
  }
  return last + step;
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
void shuffle_channels(const CopyBlock& block, bool to_planes) {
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
}

bool transpose_channels(const CopyBlock& block) {
  constexpr std::array kByChannels = {shuffle_channels<2>, shuffle_channels<3>, shuffle_channels<4>,
                                      shuffle_channels<5>, shuffle_channels<6>, shuffle_channels<7>,
                                      shuffle_channels<8>};
  kByChannels[block.channels.extent - 2](block, block.columns.out_stride == block.item_bytes);
  return true;
}

template <class Item, size_t kSide>
HWY_INLINE void transpose_square(const std::array<const std::byte*, kSide>& in, int64_t offset,
                                 std::byte* out, int64_t pitch) {
  const hn::Full128<Item> d;
  std::array<hn::Vec<decltype(d)>, kSide> lines;
#pragma GCC unroll 16
  for (size_t i = 0; i < kSide; ++i) {
    lines[i] = hn::BitCast(d, load(in[i] + offset));
  }
#pragma GCC unroll 4
  for (size_t width = 1; width < kSide; width *= 2) {
    const auto previous = lines;
#pragma GCC unroll 8
    for (size_t i = 0; i < kSide / 2; ++i) {
      lines[2 * i] = hn::InterleaveLower(d, previous[i], previous[i + kSide / 2]);
      lines[2 * i + 1] = hn::InterleaveUpper(d, previous[i], previous[i + kSide / 2]);
    }
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < kSide; ++i) {
    store(hn::BitCast(kTag, lines[i]), out);
    out += pitch;
  }
}

template <class Item>
void transpose_squares(const Tile& tile) {
  constexpr int64_t kItem = sizeof(Item);
  constexpr int64_t kSide = kBytes / kItem;
  const auto [in, in_end, lines, length, item_bytes, buffer, pitch] = tile;
  const int64_t count = std::ssize(lines);
  const int64_t last = std::max<int64_t>(length - kSide, 0);  // The last square overlaps.
  std::array<std::array<std::byte, kBytes>, kSide> spare{};
  for (int64_t first = 0; first < count; first += kSide) {
    std::array<const std::byte*, kSide> from;
#pragma GCC unroll 16
    for (int64_t i = 0; i < kSide; ++i) {
      from[i] = in + lines[std::min(first + i, count - 1)];
      // A line shorter than a vector is loaded with what follows it, unless the input ends there.
      if (HWY_UNLIKELY(in_end - from[i] < kBytes)) {
        std::memcpy(spare[i].data(), from[i], static_cast<size_t>(length * kItem));
        from[i] = spare[i].data();
      }
    }
    for (int64_t next = 0; next < length; next += kSide) {
      const int64_t x = std::min(next, last);
      transpose_square<Item>(from, x * kItem, buffer + (x * pitch + first * kItem), pitch);
    }
  }
}

bool transpose_tile(const Tile& tile) {
  switch (tile.item_bytes) {
    case 1:
      transpose_squares<uint8_t>(tile);
      return true;
    case 2:
      transpose_squares<uint16_t>(tile);
      return true;
    case 4:
      transpose_squares<uint32_t>(tile);
      return true;
    case 8:
      transpose_squares<uint64_t>(tile);
      return true;
    default:
      return false;
  }
}

#endif

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(gather_columns);
HWY_EXPORT(transpose_channels);
HWY_EXPORT(transpose_tile);

int64_t gather_columns(const CopyBlock& block, std::span<const int64_t> offsets) {
  return HWY_DYNAMIC_DISPATCH(gather_columns)(block, offsets);
}

bool has_few_channels(const CopyBlock& block) {
  const auto [out, in, item, rows, columns, channels] = block;
  const int64_t pixel = channels.extent * item;
  const int64_t gap = std::abs(columns.in_stride);
  const bool to_planes = gap == pixel && channels.in_stride == item && columns.out_stride == item;
  const bool from_planes =
      gap == item && channels.out_stride == item && columns.out_stride == pixel;
  // The work for each vector grows with the channels, until transposing squares is less.
  const int64_t most_channels = item == 1 ? 8 : (item == 2 ? 7 : 4);
  return (to_planes || from_planes) && 8 % item == 0 && columns.extent * item >= 16 &&
         channels.extent >= 2 && channels.extent <= most_channels;
}

bool transpose_channels(const CopyBlock& block) {
  return HWY_DYNAMIC_DISPATCH(transpose_channels)(block);
}

bool transpose_tile(const Tile& tile) { return HWY_DYNAMIC_DISPATCH(transpose_tile)(tile); }

}  // namespace stoker::kernels
#endif
