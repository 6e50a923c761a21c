#include <stoker/kernels/jpeg_distortion/forward_rows.h>

#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/jpeg_distortion/forward_rows.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/colour/pixel_lanes-inl.h>
#include <stoker/kernels/jpeg/dot-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

constexpr int kBlocksAtOnce = 1;

void split_components(const RowPair& rows) {
  for (int column = 0; column < rows.width / 2; ++column) {
    int32_t blue = 0;
    int32_t red = 0;
    for (int i = 0; i < 4; ++i) {
      const int x = 2 * column + i % 2;
      const uint8_t* rgb = rows.rgb[i / 2] + 3 * x;
      rows.luma[i / 2][x] = static_cast<int16_t>(luma_weights()(rgb));
      blue += blue_weights()(rgb);
      red += red_weights()(rgb);
    }
    rows.chroma[0][column] = static_cast<int16_t>(mean_chroma(blue, column));
    rows.chroma[1][column] = static_cast<int16_t>(mean_chroma(red, column));
  }
}

void forward_blocks(const int16_t* samples, ptrdiff_t stride, const QuantizingFactors& factors,
                    int16_t* out) {
  std::array<BlockLine, 8> columns{};
  for (int y = 0; y < 8; ++y) {
    BlockLine row{};
    std::copy_n(samples + y * stride, 8, row.begin());
    row = forward_line<kForwardRowShift>(row);
    for (int u = 0; u < 8; ++u) {
      columns[u][y] = row[u];
    }
  }
  for (int u = 0; u < 8; ++u) {
    const BlockLine column = forward_line<kForwardColumnShift>(columns[u]);
    for (int v = 0; v < 8; ++v) {
      out[place_in_group(0, v, u)] =
          quantize(column[v], factors.values[v][QuantizingFactors::slot(u)]);
    }
  }
}

#else

namespace pixel_lanes = kernels::HWY_NAMESPACE::pixel_lanes;

constexpr int kBlocksAtOnce = hn::MaxLanes(kShorts) / 8;
constexpr hn::Rebind<int16_t, decltype(kInts)> kHalfShorts;

// The low halves of two vectors' lanes, in turn.
HWY_INLINE Shorts paired(Ints first, Ints second) {
  return hn::OddEven(hn::BitCast(kShorts, hn::ShiftLeft<16>(second)), hn::BitCast(kShorts, first));
}

void split_components(const RowPair& pair) {
  const RowPair rows = pair;
  for (int x = 0; x < rows.width; x += pixel_lanes::kLanes) {
    Ints chroma[2] = {hn::Zero(kInts), hn::Zero(kInts)};
    for (int y = 0; y < 2; ++y) {
      Ints rgb[3];
      pixel_lanes::load_triples(rows.rgb[y] + 3 * x, rgb);
      // The weights add up to 2^16 or to 0, so only the differences from green are multiplied.
      // Those are negated, since -32768 fits in 16 bits.
      const Shorts differences = paired(hn::Sub(rgb[1], rgb[0]), hn::Sub(rgb[1], rgb[2]));
      const auto component = [&](const ComponentWeights& weights) HWY_ATTR {
        const Ints factors = hn::Set(kInts, factor_pair(static_cast<int16_t>(-weights.red),
                                                        static_cast<int16_t>(-weights.blue)));
        const Ints sum = hn::Add(dot(differences, factors), hn::Set(kInts, weights.offset));
        return hn::ShiftRight<16>(sum);
      };
      const Ints luma = hn::Add(rgb[1], component(luma_weights()));
      hn::StoreU(hn::DemoteTo(kHalfShorts, luma), kHalfShorts, rows.luma[y] + x);
      chroma[0] = hn::Add(chroma[0], component(blue_weights()));
      chroma[1] = hn::Add(chroma[1], component(red_weights()));
    }
    for (int c = 0; c < 2; ++c) {
      hn::StoreU(hn::DemoteTo(kHalfShorts, chroma[c]), kHalfShorts, rows.chroma[c] + x);
    }
  }
  const Ints rounding = hn::OddEven(hn::Set(kInts, 2), hn::Set(kInts, 1));
  for (int16_t* samples : rows.chroma) {
    for (int x = 0; x < rows.width; x += 2 * pixel_lanes::kLanes) {
      const Ints sums = dot(hn::LoadU(kShorts, samples + x), hn::Set(kInts, factor_pair(1, 1)));
      const Ints means = hn::ShiftRight<2>(hn::Add(sums, rounding));
      hn::StoreU(hn::DemoteTo(kHalfShorts, means), kHalfShorts, samples + x / 2);
    }
  }
}

constexpr int32_t weight_pair(int x, int u) {
  const auto weight = [u](int at) {
    return static_cast<int16_t>(at < 4 ? kBasis[at][u] : kBasis[7 - at][u] * (1 - u % 2 * 2));
  };
  return factor_pair(weight(x), weight(x + 1));
}

// What samples `2 * kPair` and the next add to four frequencies from `kFirst` on.
template <int kFirst, int kPair>
HWY_INLINE Ints row_term(Ints pairs) {
  alignas(16) static constexpr int32_t kFactors[] = {
      weight_pair(2 * kPair, kFirst), weight_pair(2 * kPair, kFirst + 2),
      weight_pair(2 * kPair, kFirst + 1), weight_pair(2 * kPair, kFirst + 3)};
  return dot(hn::BitCast(kShorts, hn::Broadcast<kPair>(pairs)), hn::LoadDup128(kInts, kFactors));
}

// Makes four columns of coefficients, from `kFirst` on.
template <int kFirst>
HWY_INLINE void forward_columns(const int16_t* samples, ptrdiff_t stride,
                                const QuantizingFactors& factors, int16_t* out) {
  Ints rows[8];
#pragma GCC unroll 8
  for (int y = 0; y < 8; ++y) {
    const Ints pairs = hn::BitCast(kInts, hn::LoadU(kShorts, samples + y * stride));
    const Ints sum = hn::Add(hn::Add(row_term<kFirst, 0>(pairs), row_term<kFirst, 1>(pairs)),
                             hn::Add(row_term<kFirst, 2>(pairs), row_term<kFirst, 3>(pairs)));
    rows[y] =
        hn::ShiftRight<kForwardRowShift>(hn::Add(sum, hn::Set(kInts, 1 << (kForwardRowShift - 1))));
  }
  Shorts folded[2][2];  // For even and for odd frequencies.
  for (int i = 0; i < 2; ++i) {
    const Shorts upper = paired(rows[2 * i], rows[2 * i + 1]);
    const Shorts lower = paired(rows[7 - 2 * i], rows[6 - 2 * i]);
    folded[0][i] = hn::Add(upper, lower);
    folded[1][i] = hn::Sub(upper, lower);
  }
  const hn::Rebind<float, decltype(kInts)> floats;
  Ints quantized[8];
#pragma GCC unroll 8
  for (int v = 0; v < 8; ++v) {
    const Ints sum = hn::Add(dot(folded[v % 2][0], hn::Set(kInts, weight_pair(0, v))),
                             dot(folded[v % 2][1], hn::Set(kInts, weight_pair(2, v))));
    const Ints coefficients = hn::ShiftRight<kForwardColumnShift>(
        hn::Add(sum, hn::Set(kInts, 1 << (kForwardColumnShift - 1))));
    const auto scaled = hn::Mul(hn::ConvertTo(floats, coefficients),
                                hn::LoadDup128(floats, &factors.values[v][kFirst]));
    quantized[v] = hn::BitCast(kInts, hn::Add(scaled, hn::Set(floats, kRoundingBias)));
  }
  const auto store_line = [&](int first, int second) HWY_ATTR {
    hn::StoreU(paired(quantized[first], quantized[second]), kShorts,
               out + place_in_group(0, first, kFirst));
  };
  store_line(0, 4);
  store_line(2, 6);
  store_line(1, 3);
  store_line(5, 7);
}

HWY_INLINE void forward_blocks(const int16_t* samples, ptrdiff_t stride,
                               const QuantizingFactors& factors, int16_t* out) {
  forward_columns<0>(samples, stride, factors, out);
  forward_columns<4>(samples, stride, factors, out);
}

#endif

void forward_transform(const int16_t* samples, ptrdiff_t stride, int blocks,
                       const QuantizingFactors& factors, int16_t* groups) {
  for (int block = 0; block < blocks; block += kBlocksAtOnce) {
    forward_blocks(samples + 8 * block, stride, factors, groups + block_origin(block));
  }
}

}  // namespace
}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::jpeg {

HWY_EXPORT(split_components);
HWY_EXPORT(forward_transform);

QuantizingFactors::QuantizingFactors(const Steps& steps) {
  for (int i = 0; i < 64; ++i) {
    values[i / 8][slot(i % 8)] = quantizing_factor(steps[i]);
  }
}

void split_components(const RowPair& rows) { HWY_DYNAMIC_DISPATCH(split_components)(rows); }

void forward_transform(const int16_t* samples, ptrdiff_t stride, int blocks,
                       const QuantizingFactors& factors, int16_t* groups) {
  HWY_DYNAMIC_DISPATCH(forward_transform)(samples, stride, blocks, factors, groups);
}

}  // namespace stoker::kernels::jpeg
#endif
