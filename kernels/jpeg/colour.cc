#include <stoker/kernels/jpeg/colour.h>

#include <stoker/kernels/simd.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/jpeg/colour.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <stoker/kernels/jpeg/dot-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {
namespace {

// libjpeg's factors, with 15 bits of fraction and less their whole parts. They round as its do.
constexpr int16_t kRedFromRed = 13173;
constexpr int16_t kBlueFromBlue = -7471;
constexpr int16_t kGreenFromBlue = -11277;
constexpr int16_t kGreenFromRed = -23401;
constexpr int32_t kHalf = 1 << 14;

// libjpeg rounds up in every other column, so that the errors cancel. These are sixteenths.
int16_t rounding(const HalvedChroma& chroma, bool is_odd) {
  if (chroma.is_halved_down) {
    return is_odd ? 7 : 8;
  }
  return is_odd ? 8 : 4;
}

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void write_pixel(const ColourRow& row, int x, int blue, int red) {
  const auto channel = [&](int offset) {
    return static_cast<uint8_t>(std::clamp(row.luma[x] + offset, 0, 255));
  };
  blue -= 128;
  red -= 128;
  uint8_t* out = row.out + 3 * x;
  out[row.is_bgr ? 2 : 0] = channel(red + ((red * kRedFromRed + kHalf) >> 15));
  out[1] = channel((blue * kGreenFromBlue + red * kGreenFromRed + kHalf) >> 15);
  out[row.is_bgr ? 0 : 2] = channel(2 * blue + ((blue * kBlueFromBlue + kHalf) >> 15));
}

void convert_full(const ColourRow& row, const uint8_t* blue, const uint8_t* red) {
  for (int x = 0; x < row.width; ++x) {
    write_pixel(row, x, blue[x], red[x]);
  }
}

void convert_halved(const ColourRow& row, const HalvedChroma& chroma) {
  for (int x = 0; x < row.width; ++x) {
    const int column = x + (chroma.starts_odd ? 1 : 0);
    const bool is_odd = column % 2 == 1;
    const auto interpolate = [&](int c) {
      const auto sum = [&](int i) { return 3 * chroma.near[c][i] + chroma.far[c][i]; };
      const int neighbour = sum(column / 2 + (is_odd ? 1 : -1));
      return (3 * sum(column / 2) + neighbour + rounding(chroma, is_odd)) >> 4;
    };
    write_pixel(row, x, interpolate(0), interpolate(1));
  }
}

#else

// Pixels are taken in pairs. The first and the second of each have a vector of their own, which
// needs no shuffle to split or join.
constexpr hn::Repartition<uint8_t, decltype(kShorts)> kBytes;
constexpr hn::Repartition<uint16_t, decltype(kBytes)> kPairs;
constexpr hn::Rebind<uint8_t, decltype(kShorts)> kHalfBytes;
constexpr int kPixels = hn::MaxLanes(kBytes);

struct Pairs {
  Shorts first;
  Shorts second;
};

struct Rgb {
  Shorts red;
  Shorts green;
  Shorts blue;
};

HWY_INLINE Pairs load_pairs(const uint8_t* samples, int16_t centre) {
  const auto pairs = hn::BitCast(kPairs, hn::LoadU(kBytes, samples));
  const auto centred = [&](auto values) HWY_ATTR {
    return hn::Sub(hn::BitCast(kShorts, values), hn::Set(kShorts, centre));
  };
  return {centred(hn::And(pairs, hn::Set(kPairs, 0xFF))), centred(hn::ShiftRight<8>(pairs))};
}

HWY_INLINE Rgb to_rgb(Shorts luma, Shorts blue, Shorts red) {
  const auto green_part = [](Shorts pairs) HWY_ATTR {
    const Ints factors = hn::Set(kInts, factor_pair(kGreenFromBlue, kGreenFromRed));
    return hn::ShiftRight<15>(hn::Add(dot(pairs, factors), hn::Set(kInts, kHalf)));
  };
  const Shorts green =
      hn::ReorderDemote2To(kShorts, green_part(hn::InterleaveLower(kShorts, blue, red)),
                           green_part(hn::InterleaveUpper(kShorts, blue, red)));
  return {hn::Add(hn::Add(luma, red), hn::MulFixedPoint15(red, hn::Set(kShorts, kRedFromRed))),
          hn::Add(luma, green),
          hn::Add(hn::Add(luma, hn::Add(blue, blue)),
                  hn::MulFixedPoint15(blue, hn::Set(kShorts, kBlueFromBlue)))};
}

HWY_INLINE auto join(Shorts first, Shorts second) {
  const auto clamped = [](Shorts values) HWY_ATTR {
    return hn::Min(hn::Max(values, hn::Zero(kShorts)), hn::Set(kShorts, 255));
  };
  return hn::BitCast(kBytes, hn::Or(clamped(first), hn::ShiftLeft<8>(clamped(second))));
}

// `chroma(c, x)` gives blue or red, around zero, for the pixels from `x` on.
template <class Chroma>
HWY_INLINE void convert(const ColourRow row, Chroma chroma) {
  for (int x = 0; x < row.width; x += kPixels) {
    const Pairs luma = load_pairs(row.luma + x, 0);
    const Pairs blue = chroma(0, x);
    const Pairs red = chroma(1, x);
    const Rgb first = to_rgb(luma.first, blue.first, red.first);
    const Rgb second = to_rgb(luma.second, blue.second, red.second);
    const auto reds = join(first.red, second.red);
    const auto blues = join(first.blue, second.blue);

    std::array<uint8_t, 3 * kPixels> spare;
    uint8_t* out = row.out + 3 * x;
    const bool has_room = row.out_end - out >= 3 * kPixels;
    hn::StoreInterleaved3(row.is_bgr ? blues : reds, join(first.green, second.green),
                          row.is_bgr ? reds : blues, kBytes, has_room ? out : spare.data());
    if (HWY_UNLIKELY(!has_room)) {
      std::copy_n(spare.begin(), 3 * (row.width - x), out);
    }
  }
}

void convert_full(const ColourRow& row, const uint8_t* blue, const uint8_t* red) {
  convert(row, [=](int c, int x) HWY_ATTR { return load_pairs((c == 0 ? blue : red) + x, 128); });
}

HWY_INLINE Shorts blend(Shorts near, Shorts far) {
  return hn::Add(hn::Add(near, near), hn::Add(near, far));
}

void convert_halved(const ColourRow& row, const HalvedChroma& chroma) {
  const std::array sums = {chroma.sums, chroma.sums + chroma_sums_size(row.width) / 2};
  const int count = row.width / 2 + 3;
  for (int c = 0; c < 2; ++c) {
    const uint8_t* near = chroma.near[c] - 1;
    const uint8_t* far = chroma.far[c] - 1;
    for (int i = 0; i < count; i += kPixels / 2) {
      hn::StoreU(blend(hn::PromoteTo(kShorts, hn::LoadU(kHalfBytes, near + i)),
                       hn::PromoteTo(kShorts, hn::LoadU(kHalfBytes, far + i))),
                 kShorts, sums[c] + i);
    }
  }

  const bool is_odd = chroma.starts_odd;
  const Shorts first_bias = hn::Set(kShorts, rounding(chroma, is_odd) - 16 * 128);
  const Shorts second_bias = hn::Set(kShorts, rounding(chroma, !is_odd) - 16 * 128);
  const std::array<int, 3> taps = is_odd ? std::array{2, 2, 1} : std::array{0, 1, 2};
  convert(row, [&](int c, int x) HWY_ATTR {
    const auto at = [&](int tap) HWY_ATTR { return hn::LoadU(kShorts, sums[c] + x / 2 + tap); };
    return Pairs{hn::ShiftRight<4>(hn::Add(blend(at(1), at(taps[0])), first_bias)),
                 hn::ShiftRight<4>(hn::Add(blend(at(taps[1]), at(taps[2])), second_bias))};
  });
}

#endif

}  // namespace
}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::jpeg {

HWY_EXPORT(convert_full);
HWY_EXPORT(convert_halved);

void convert_row(const ColourRow& row, const uint8_t* blue, const uint8_t* red) {
  HWY_DYNAMIC_DISPATCH(convert_full)(row, blue, red);
}

void convert_row(const ColourRow& row, const HalvedChroma& chroma) {
  HWY_DYNAMIC_DISPATCH(convert_halved)(row, chroma);
}

}  // namespace stoker::kernels::jpeg
#endif
