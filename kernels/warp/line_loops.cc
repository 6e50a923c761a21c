// A line takes three passes: find the pixels' offsets and weights, fetch their taps with plain
// loads, which beat gather instructions on most processors, and blend them.

#include <stoker/kernels/simd.h>
#include <stoker/kernels/warp/line_loops.h>

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/warp/line_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

LineLoops choose_line_loops(const WarpPatch& /*patch*/, const WarpMap& /*map*/) { return {}; }

#else

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using PairTag = hn::Repartition<uint64_t, FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Pairs = hn::Vec<PairTag>;

constexpr FloatTag kFloats;
constexpr IntTag kInts;
constexpr WordTag kWords;
constexpr PairTag kPairs;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);

/// The first halves of the lanes of two vectors, in order.
HWY_INLINE Ints low_halves(Pairs first, Pairs second) {
  return hn::ConcatEven(kInts, hn::BitCast(kInts, second), hn::BitCast(kInts, first));
}

HWY_INLINE Ints high_halves(Pairs first, Pairs second) {
  return hn::ConcatOdd(kInts, hn::BitCast(kInts, second), hn::BitCast(kInts, first));
}

template <class V>
HWY_INLINE V mix(V first, V second, V weight) {
  return hn::Add(first, hn::Mul(hn::Sub(second, first), weight));
}

/// Rounds values from 0 to 255 half up. The result is the lowest byte of each lane.
HWY_INLINE Ints to_low_byte(Floats values) {
  const Floats whole = hn::Floor(hn::Add(values, hn::Set(kFloats, 0x1.fffffep-2F)));
  return hn::BitCast(kInts, hn::Add(whole, hn::Set(kFloats, 0x1p23F)));
}

/// Where the pixels of a line start in the patch, and the weights of their second taps.
struct Places {
  Places(const WarpPatch& patch, const PatchLine& line) {
    const bool is_flat = patch.box.shape[0] == 1;
    add_axis<true>(patch, line, 2);
    add_axis<false>(patch, line, 1);
    if (!is_flat) {
      add_axis<false>(patch, line, 0);
    }
  }

  template <bool kIsFirst>
  HWY_INLINE void add_axis(const WarpPatch& patch, const PatchLine& line, int axis) {
    const auto step = static_cast<uint64_t>(line.step[axis]);
    HWY_ALIGN uint64_t starts[kLanes / 2];
    for (int64_t lane = 0; lane < kLanes / 2; ++lane) {
      starts[lane] = static_cast<uint64_t>(line.start[axis]) + lane * step;
    }
    const Pairs advance = hn::Set(kPairs, step * (kLanes / 2));
    const Ints last = hn::Set(kInts, patch.last[axis]);
    const Ints stride = hn::Set(kInts, patch.strides[axis]);
    Pairs first = hn::Load(kPairs, starts);
    for (int64_t pixel = 0, count = line.pixels; pixel < count; pixel += kLanes) {
      const Pairs second = hn::Add(first, advance);
      const Ints index = hn::Min(hn::Max(high_halves(first, second), hn::Zero(kInts)), last);
      const Ints offset = hn::Mul(index, stride);
      hn::Store(kIsFirst ? offset : hn::Add(offset, hn::Load(kInts, offsets + pixel)), kInts,
                offsets + pixel);
      const auto fraction = hn::ShiftRight<8>(hn::BitCast(kWords, low_halves(first, second)));
      const Floats weight = hn::ConvertTo(kFloats, hn::BitCast(kInts, fraction));
      hn::Store(hn::Mul(weight, hn::Set(kFloats, 0x1p-24F)), kFloats, weights[axis] + pixel);
      first = hn::Add(second, advance);
    }
  }

  HWY_ALIGN int32_t offsets[PatchLine::kMaxPixels];
  HWY_ALIGN float weights[3][PatchLine::kMaxPixels];
};

/// A pixel blends two taps in each of `kRows` rows: two in an image, and four in a volume.
template <int kRows>
HWY_INLINE std::array<const std::byte*, kRows> rows_from(const std::byte* first,
                                                         const WarpPatch& patch) {
  std::array<const std::byte*, kRows> rows{};
  for (int row = 0; row < kRows; ++row) {
    rows[row] = first + row % 2 * patch.strides[1] + row / 2 * patch.strides[0];
  }
  return rows;
}

/// `row(index)` gives a row's blend, and `weight(axis)` a weight.
template <int kRows, class Row, class Weight>
HWY_INLINE auto mix_rows(const Row& row, const Weight& weight) {
  const auto front = mix(row(0), row(1), weight(1));
  if constexpr (kRows == 2) {
    return front;
  } else {
    return mix(front, mix(row(2), row(3), weight(1)), weight(0));
  }
}

/// The first eight bytes of each row of each pixel, which hold both taps if pixels have up to four.
template <int kRows>
struct TapPairs {
  TapPairs(const WarpPatch& patch, const Places& places, int64_t pixels) {
    const auto rows = rows_from<kRows>(patch.data, patch);
    const hn::Full128<uint8_t> both;
    const hn::Full64<uint8_t> one;
    const int64_t count = (pixels + kLanes - 1) / kLanes * kLanes;
    for (int64_t pixel = 0; pixel < count; pixel += 2) {
      const int64_t first = places.offsets[pixel];
      const int64_t second = places.offsets[pixel + 1];
      for (int row = 0; row < kRows; ++row) {
        const auto* in = reinterpret_cast<const uint8_t*>(rows[row]);
        hn::Store(hn::Combine(both, hn::LoadU(one, in + second), hn::LoadU(one, in + first)), both,
                  reinterpret_cast<uint8_t*>(pairs[row] + pixel));
      }
    }
  }

  HWY_INLINE Pairs first_half(int row, int64_t pixel) const {
    return hn::Load(kPairs, pairs[row] + pixel);
  }
  HWY_INLINE Pairs second_half(int row, int64_t pixel) const {
    return first_half(row, pixel + kLanes / 2);
  }

  HWY_ALIGN uint64_t pairs[kRows][PatchLine::kMaxPixels];
};

/// Moves the first `channels` bytes of every lane together.
struct BytePacking {
  constexpr explicit BytePacking(int channels) {
    for (int byte = 0; byte < 4 * channels; ++byte) {
      within_blocks[byte] = static_cast<uint8_t>(byte / channels * 4 + byte % channels);
    }
    for (int lane = 0; lane < kLanes / 4 * channels; ++lane) {
      lanes[lane] = lane / channels * 4 + lane % channels;
    }
  }

  HWY_INLINE void store(Ints pixels, std::byte* out) const {
    const hn::Repartition<uint8_t, IntTag> bytes;
    const Ints order = hn::BitCast(kInts, hn::LoadDup128(bytes, within_blocks));
    const Ints packed = hn::TableLookupLanes(hn::TableLookupBytes(pixels, order),
                                             hn::SetTableIndices(kInts, lanes));
    hn::StoreU(hn::BitCast(bytes, packed), bytes, reinterpret_cast<uint8_t*>(out));
  }

  alignas(16) uint8_t within_blocks[16] = {};
  int32_t lanes[kLanes] = {};
};

constexpr BytePacking kPackings[] = {BytePacking(1), BytePacking(2), BytePacking(3),
                                     BytePacking(4)};

/// Up to four channels of uint8. `kChannels` is 0 for a number that is not fixed.
template <int kRows, int kChannels>
void blend_bytes(const WarpPatch& patch, const PatchLine& line, std::byte* HWY_RESTRICT out) {
  const int channels = kChannels > 0 ? kChannels : static_cast<int>(patch.channels);
  const Places places(patch, line);
  const TapPairs<kRows> taps(patch, places, line.pixels);
  const Ints low_byte = hn::Set(kInts, 0xFF);
  for (int64_t pixel = 0, count = line.pixels; pixel < count; pixel += kLanes) {
    Ints left[kRows];
    Ints right[kRows];
    for (int row = 0; row < kRows; ++row) {
      const Pairs first = taps.first_half(row, pixel);
      const Pairs second = taps.second_half(row, pixel);
      left[row] = low_halves(first, second);
      right[row] = low_halves(hn::ShiftRightSame(first, 8 * channels),
                              hn::ShiftRightSame(second, 8 * channels));
    }
    const auto weight = [&](int axis)
                            HWY_ATTR { return hn::Load(kFloats, places.weights[axis] + pixel); };
    Ints result = hn::Zero(kInts);
    for (int channel = channels - 1; channel >= 0; --channel) {
      const auto value = [&](Ints tap) HWY_ATTR {
        return hn::ConvertTo(kFloats, hn::And(hn::ShiftRightSame(tap, 8 * channel), low_byte));
      };
      const Floats blend = mix_rows<kRows>(
          [&](int row) HWY_ATTR { return mix(value(left[row]), value(right[row]), weight(2)); },
          weight);
      // The second and third byte of a rounded value are zero, and the fourth is shifted out.
      const Ints rounded = to_low_byte(blend);
      result =
          hn::Or(hn::ShiftLeft<8>(result), channels < 4 ? rounded : hn::And(rounded, low_byte));
    }
    kPackings[channels - 1].store(result, out + pixel * channels);
  }
}

template <int kRows>
void blend_one_float(const WarpPatch& patch, const PatchLine& line, std::byte* HWY_RESTRICT out) {
  const Places places(patch, line);
  const TapPairs<kRows> taps(patch, places, line.pixels);
  for (int64_t pixel = 0, count = line.pixels; pixel < count; pixel += kLanes) {
    const auto weight = [&](int axis)
                            HWY_ATTR { return hn::Load(kFloats, places.weights[axis] + pixel); };
    const auto blend_row = [&](int row) HWY_ATTR {
      const Pairs first = taps.first_half(row, pixel);
      const Pairs second = taps.second_half(row, pixel);
      return mix(hn::BitCast(kFloats, low_halves(first, second)),
                 hn::BitCast(kFloats, high_halves(first, second)), weight(2));
    };
    hn::StoreU(mix_rows<kRows>(blend_row, weight), kFloats, reinterpret_cast<float*>(out) + pixel);
  }
}

/// Four channels at a time. Those past a pixel's last are overwritten by the next pixel.
template <int kRows>
void blend_floats(const WarpPatch& patch, const PatchLine& line, std::byte* HWY_RESTRICT out) {
  const hn::Full128<float> four;
  const Places places(patch, line);
  const auto rows = rows_from<kRows>(patch.data, patch);
  const int64_t channels = patch.channels;
  for (int64_t pixel = 0, count = line.pixels; pixel < count; ++pixel) {
    const auto weight = [&](int axis)
                            HWY_ATTR { return hn::Set(four, places.weights[axis][pixel]); };
    for (int64_t channel = 0; channel < channels; channel += 4) {
      const auto blend_row = [&](int row) HWY_ATTR {
        const float* in = reinterpret_cast<const float*>(rows[row] + places.offsets[pixel]);
        return mix(hn::LoadU(four, in + channel), hn::LoadU(four, in + channels + channel),
                   weight(2));
      };
      hn::StoreU(mix_rows<kRows>(blend_row, weight), four,
                 reinterpret_cast<float*>(out) + pixel * channels + channel);
    }
  }
}

/// Moves `kBytes` for each pixel, which is enough, or with 0, exactly a pixel.
template <int kBytes>
void copy_pixels(const WarpPatch& patch, const PatchLine& line, std::byte* HWY_RESTRICT out) {
  const Places places(patch, line);
  const std::byte* in = patch.data;
  const int64_t pixel_bytes = patch.pixel_bytes;
  HWY_UNROLL(4)
  for (int64_t pixel = 0; pixel < line.pixels; ++pixel, out += pixel_bytes) {
    std::memcpy(out, in + places.offsets[pixel], kBytes > 0 ? kBytes : pixel_bytes);
  }
}

const std::byte* first_tap(const WarpPatch& patch, const PatchLine& line) {
  int64_t offset = 0;
  for (int axis = 0; axis < 3; ++axis) {
    offset += std::clamp<int64_t>(whole_part(line.start[axis]), 0, patch.last[axis]) *
              patch.strides[axis];
  }
  return patch.data + offset;
}

void copy_along_row(const WarpPatch& patch, const PatchLine& line, std::byte* out) {
  std::memcpy(out, first_tap(patch, line), line.pixels * patch.pixel_bytes);
}

/// All pixels have the same weights, so channels need not be told apart.
template <class T, int kRows>
void blend_along_row(const WarpPatch& patch, const PatchLine& line, std::byte* HWY_RESTRICT out) {
  const hn::Rebind<T, FloatTag> elements;
  const auto rows = rows_from<kRows>(first_tap(patch, line), patch);
  const int64_t channels = patch.channels;
  const Floats weights[] = {hn::Set(kFloats, fraction_part(line.start[0])),
                            hn::Set(kFloats, fraction_part(line.start[1])),
                            hn::Set(kFloats, fraction_part(line.start[2]))};
  const auto load = [&](int row, int64_t index) HWY_ATTR {
    const auto values = hn::LoadU(elements, reinterpret_cast<const T*>(rows[row]) + index);
    if constexpr (std::same_as<T, float>) {
      return values;
    } else {
      return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, values));
    }
  };
  for (int64_t index = 0, count = line.pixels * channels; index < count; index += kLanes) {
    const Floats blend = mix_rows<kRows>(
        [&](int row)
            HWY_ATTR { return mix(load(row, index), load(row, index + channels), weights[2]); },
        [&](int axis) HWY_ATTR { return weights[axis]; });
    if constexpr (std::same_as<T, float>) {
      hn::StoreU(blend, elements, reinterpret_cast<T*>(out) + index);
    } else {
      hn::StoreU(hn::TruncateTo(elements, hn::BitCast(kWords, to_low_byte(blend))), elements,
                 reinterpret_cast<T*>(out) + index);
    }
  }
}

template <int kRows>
LineLoops blending_loops(const WarpPatch& patch) {
  if (patch.dtype == DType::Float32) {
    return {patch.channels == 1 ? blend_one_float<kRows> : blend_floats<kRows>,
            blend_along_row<float, kRows>};
  }
  const bool is_rgb_image = kRows == 2 && patch.channels == 3;
  return {is_rgb_image ? blend_bytes<2, 3> : blend_bytes<kRows, 0>,
          blend_along_row<uint8_t, kRows>};
}

LineLoops choose_line_loops(const WarpPatch& patch, const WarpMap& map) {
  if (map.is_linear) {
    return map.is_volume ? blending_loops<4>(patch) : blending_loops<2>(patch);
  }
  if (patch.pixel_bytes <= 4) {
    return {copy_pixels<4>, copy_along_row};
  }
  return {patch.pixel_bytes <= 16 ? copy_pixels<16> : copy_pixels<0>, copy_along_row};
}

#endif

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(choose_line_loops);

LineLoops line_loops(const WarpPatch& patch, const WarpMap& map) {
  return HWY_DYNAMIC_DISPATCH(choose_line_loops)(patch, map);
}

}  // namespace stoker::kernels
#endif
