#include <stoker/kernels/jpeg/reduced_idct.h>
#include <stoker/kernels/simd.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/jpeg/reduced_idct.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <stoker/kernels/jpeg/dot-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {
namespace {

// The weight of frequency `u` in output `x` of `Size`. Even frequencies count `4 / Size` times.
template <int Size>
constexpr int16_t weight(int x, int u) {
  constexpr std::array<std::array<int16_t, 8>, 2> kOfFour = {{
      {16384, 20995, 15137, 7373, 0, -4926, -6270, -4176},
      {16384, 8697, -15137, -17799, 0, 11893, 6270, -1730},
  }};
  constexpr std::array<int16_t, 8> kOfTwo = {16384, 29692, 0, -10426, 0, 6967, 0, -5906};
  const bool is_mirrored = x % Size >= Size / 2;
  const int16_t value = Size == 4 ? kOfFour[is_mirrored ? 3 - x : x][u] : kOfTwo[u];
  return static_cast<int16_t>(is_mirrored && u % 2 == 1 ? -value : value);
}

template <int Size>
constexpr int kExtraShift = Size == 4 ? 1 : 2;

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

constexpr int kBlocksAtOnce = 1;

template <int Size>
int64_t transform_line(const std::array<int64_t, 8>& in, int x, int shift) {
  int64_t sum = int64_t{1} << (shift - 1);
  for (int u = 0; u < 8; ++u) {
    sum += in[u] * weight<Size>(x, u) * (u % 2 == 0 ? 4 / Size : 1);
  }
  return sum >> shift;
}

template <int Size>
bool transform_blocks(const int16_t* in, const int16_t* quantizers, uint8_t* out,
                      ptrdiff_t stride) {
  for (int y = 0; y < Size; ++y) {
    std::array<int64_t, 8> across{};
    for (int column = 0; column < 8; ++column) {
      std::array<int64_t, 8> down{};
      for (int row = 0; row < 8; ++row) {
        const int place = place_in_group(0, row, column);
        down[row] = static_cast<int16_t>(in[place] * quantizers[place]);
      }
      across[column] = transform_line<Size>(down, y, kColumnShift + kExtraShift<Size>);
      if (std::abs(across[column]) >= kIntermediateLimit) {
        return false;
      }
    }
    for (int x = 0; x < Size; ++x) {
      const int64_t sample = transform_line<Size>(across, x, kRowShift + kExtraShift<Size>);
      out[y * stride + x] = static_cast<uint8_t>(std::clamp<int64_t>(sample + 128, 0, 255));
    }
  }
  return true;
}

#else

constexpr int kBlocksAtOnce = hn::MaxLanes(kShorts) / 8;
constexpr int kLine = kGroupBlocks * 8;

template <int Size, int Shift>
HWY_INLINE Ints descale(Ints even, Ints odd, int32_t centre) {
  constexpr int kShift = Shift + kExtraShift<Size>;
  const Ints offset = hn::Set(kInts, (centre << kShift) + (1 << (kShift - 1)));
  return hn::ShiftRight<kShift>(
      hn::Add(hn::Add(Size == 2 ? hn::Add(even, even) : even, offset), odd));
}

// Row `Y` of four columns.
template <int Size, int Y>
HWY_INLINE Ints transform_columns(const int16_t* in, const int16_t* quantizers) {
  const auto term = [&](int line, int u, int v) HWY_ATTR {
    return dot(
        hn::Mul(hn::Load(kShorts, in + line * kLine), hn::Load(kShorts, quantizers + line * kLine)),
        hn::Set(kInts, factor_pair(weight<Size>(Y, u), weight<Size>(Y, v))));
  };
  const Ints even = Size == 2 ? term(0, 0, 4) : hn::Add(term(0, 0, 4), term(1, 2, 6));
  return descale<Size, kColumnShift>(even, hn::Add(term(2, 1, 3), term(3, 5, 7)), 0);
}

// What frequencies `U` and `U + 2`, which are pair `Pair` of a row, add to each output.
template <int Size, int Pair, int U>
HWY_INLINE Ints row_term(Shorts row) {
  constexpr auto kFactor = [](int x) {
    return factor_pair(weight<Size>(x, U), weight<Size>(x, U + 2));
  };
  alignas(16) static constexpr int32_t kFactors[] = {kFactor(0), kFactor(1), kFactor(2),
                                                     kFactor(3)};
  return dot(hn::BitCast(kShorts, hn::Broadcast<Pair>(hn::BitCast(kInts, row))),
             hn::LoadDup128(kInts, kFactors));
}

// Returns values whose sign bit is set if they were out of range.
template <int Size, int Y>
HWY_INLINE Shorts transform_row(const int16_t* in, const int16_t* quantizers, uint8_t* out) {
  const Shorts row =
      hn::ReorderDemote2To(kShorts, transform_columns<Size, Y>(in, quantizers),
                           transform_columns<Size, Y>(in + 4 * kLine, quantizers + 4 * kLine));
  const Ints samples =
      descale<Size, kRowShift>(hn::Add(row_term<Size, 0, 0>(row), row_term<Size, 2, 4>(row)),
                               hn::Add(row_term<Size, 1, 1>(row), row_term<Size, 3, 5>(row)), 128);
  constexpr hn::Rebind<uint8_t, decltype(kInts)> kSamples;
  std::array<uint8_t, 4 * kBlocksAtOnce> bytes;
  hn::StoreU(hn::DemoteTo(kSamples, samples), kSamples, bytes.data());
  for (int block = 0; block < kBlocksAtOnce; ++block) {
    std::copy_n(&bytes[4 * block], Size, out + Size * block);
  }
  return hn::Add(row, hn::Set(kShorts, kIntermediateLimit));
}

template <int Size>
HWY_INLINE bool transform_blocks(const int16_t* __restrict in, const int16_t* __restrict quantizers,
                                 uint8_t* __restrict out, ptrdiff_t stride) {
  Shorts checks = hn::Or(transform_row<Size, 0>(in, quantizers, out),
                         transform_row<Size, 1>(in, quantizers, out + stride));
  if constexpr (Size == 4) {
    checks = hn::Or3(checks, transform_row<Size, 2>(in, quantizers, out + 2 * stride),
                     transform_row<Size, 3>(in, quantizers, out + 3 * stride));
  }
  return hn::AllFalse(kShorts, hn::Lt(checks, hn::Zero(kShorts)));
}

#endif

bool reduced_transform(const int16_t* groups, int first, int end, const GroupQuantizers& quantizers,
                       BlockSize size, uint8_t* out, ptrdiff_t stride) {
  const int16_t* factors = quantizers.values.data();
  const int step = size.height == 1 ? 1 : kBlocksAtOnce;
  bool is_in_range = true;
  for (int block = first / step * step; block < end; block += step) {
    const int16_t* in = groups + block_origin(block);
    uint8_t* corner = out + block * size.width;
    if (size.height == 4) {
      is_in_range &= transform_blocks<4>(in, factors, corner, stride);
    } else if (size.height == 2) {
      is_in_range &= transform_blocks<2>(in, factors, corner, stride);
    } else {
      // libjpeg wraps around beyond this range.
      const int mean = (in[0] * factors[0] + 4) >> 3;
      is_in_range &= std::abs(mean) < 512;
      corner[0] = corner[size.width - 1] = static_cast<uint8_t>(std::clamp(mean + 128, 0, 255));
    }
  }
  return is_in_range;
}

}  // namespace
}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::jpeg {

HWY_EXPORT(reduced_transform);

bool reduced_transform(const int16_t* groups, int first, int end, const GroupQuantizers& quantizers,
                       BlockSize size, uint8_t* out, ptrdiff_t stride) {
  return HWY_DYNAMIC_DISPATCH(reduced_transform)(groups, first, end, quantizers, size, out, stride);
}

}  // namespace stoker::kernels::jpeg
#endif
