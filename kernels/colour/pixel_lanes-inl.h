// Moves interleaved 8-bit pixels to and from a vector of 32-bit lanes for each channel.

#if defined(STOKER_KERNELS_COLOUR_PIXEL_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_KERNELS_COLOUR_PIXEL_LANES_INL_H
#undef STOKER_KERNELS_COLOUR_PIXEL_LANES_INL_H
#else
#define STOKER_KERNELS_COLOUR_PIXEL_LANES_INL_H
#endif

#include <stoker/kernels/simd.h>

#include <array>
#include <cstdint>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE::pixel_lanes {

namespace hn = hwy::HWY_NAMESPACE;

using IntTag = hn::CappedTag<int32_t, 16>;
using Ints = hn::Vec<IntTag>;

/// The pixels in a vector.
inline constexpr int kLanes = hn::MaxLanes(IntTag());

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE void load_triples(const uint8_t* in, Ints (&channels)[3]) {
  for (int c = 0; c < 3; ++c) {
    channels[c] = hn::Set(IntTag(), in[c]);
  }
}

HWY_INLINE void store_triples(const Ints (&channels)[3], uint8_t* out) {
  for (int c = 0; c < 3; ++c) {
    out[c] = static_cast<uint8_t>(hn::GetLane(channels[c]));
  }
}

#else

using ByteTag = hn::Repartition<uint8_t, IntTag>;

// Byte shuffles stay within 128 bits, so each such block is given the three words of four pixels.
inline constexpr int32_t kSpread[] = {0, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12};
inline constexpr int32_t kPacked[] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0};

/// Reads `4 * kLanes` bytes, of which the last quarter is not used.
HWY_INLINE void load_triples(const uint8_t* in, Ints (&channels)[3]) {
  const IntTag d;
  Ints words = hn::BitCast(d, hn::LoadU(ByteTag(), in));
  if constexpr (kLanes > 4) {
    words = hn::TableLookupLanes(words, hn::SetTableIndices(d, kSpread));
  }
  constexpr int32_t kZeros = ~0x7F7F7FFF;
  alignas(16) static constexpr int32_t kFirst[] = {kZeros, kZeros + 3, kZeros + 6, kZeros + 9};
  for (int c = 0; c < 3; ++c) {
    channels[c] = hn::TableLookupBytesOr0(words, hn::Add(hn::LoadDup128(d, kFirst), hn::Set(d, c)));
  }
}

/// Takes the low byte of each lane. Writes `4 * kLanes` bytes, of which the last quarter is junk.
HWY_INLINE void store_triples(const Ints (&channels)[3], uint8_t* out) {
  const IntTag d;
  alignas(16) static constexpr auto kPlaces = [] {
    std::array<uint8_t, 48> places{};
    for (int i = 0; i < 48; ++i) {
      places[i] = i % 16 < 12 && i % 16 % 3 == i / 16 ? i % 16 / 3 * 4 : 0x80;
    }
    return places;
  }();
  Ints words = hn::Zero(d);
  for (int c = 0; c < 3; ++c) {
    const Ints places = hn::BitCast(d, hn::LoadDup128(ByteTag(), &kPlaces[16 * c]));
    words = hn::Or(words, hn::TableLookupBytesOr0(channels[c], places));
  }
  if constexpr (kLanes > 4) {
    const Ints sources = hn::Min(hn::LoadU(d, kPacked), hn::Set(d, kLanes - 1));
    words = hn::TableLookupLanes(words, hn::IndicesFromVec(d, sources));
  }
  hn::StoreU(hn::BitCast(ByteTag(), words), ByteTag(), out);
}

#endif

}  // namespace stoker::kernels::HWY_NAMESPACE::pixel_lanes
HWY_AFTER_NAMESPACE();

#endif
