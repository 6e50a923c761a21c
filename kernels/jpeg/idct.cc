#include <stoker/kernels/jpeg/idct.h>

#include <stoker/kernels/jpeg/scan.h>
#include <stoker/kernels/simd.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/jpeg/idct.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <stoker/kernels/jpeg/dot-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {
namespace {

constexpr int32_t kColumnRounding = 1 << (kColumnShift - 1);
// It also moves samples from around 0 to around 128.
constexpr int32_t kRowRounding = (128 << kRowShift) + (1 << (kRowShift - 1));

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

constexpr int kBlocksAtOnce = 1;

std::array<int32_t, 8> transform_line(const std::array<int32_t, 8>& in, int32_t rounding,
                                      int shift) {
  std::array<int32_t, 8> out{};
  for (int x = 0; x < 4; ++x) {
    std::array<int32_t, 2> sums = {rounding, 0};
    for (int u = 0; u < 8; ++u) {
      sums[u % 2] += kBasis[x][u] * in[u];
    }
    out[x] = (sums[0] + sums[1]) >> shift;
    out[7 - x] = (sums[0] - sums[1]) >> shift;
  }
  return out;
}

bool transform_blocks(const int16_t* in, const int16_t* quantizers, uint8_t* out,
                      ptrdiff_t stride) {
  std::array<std::array<int32_t, 8>, 8> rows{};
  for (int column = 0; column < 8; ++column) {
    std::array<int32_t, 8> line{};
    for (int row = 0; row < 8; ++row) {
      const int place = place_in_group(0, row, column);
      line[row] = static_cast<int16_t>(in[place] * quantizers[place]);
    }
    line = transform_line(line, kColumnRounding, kColumnShift);
    for (int row = 0; row < 8; ++row) {
      if (std::abs(line[row]) >= kIntermediateLimit) {
        return false;
      }
      rows[row][column] = line[row];
    }
  }
  for (int row = 0; row < 8; ++row) {
    std::ranges::transform(transform_line(rows[row], kRowRounding, kRowShift), out + row * stride,
                           [](int32_t sample) { return std::clamp(sample, 0, 255); });
  }
  return true;
}

#else

constexpr hn::Rebind<uint8_t, decltype(kShorts)> kPixels;
constexpr int kBlocksAtOnce = hn::MaxLanes(kShorts) / 8;
constexpr int kLine = kGroupBlocks * 8;

constexpr int32_t basis_pair(int x, int u, int v) {
  return factor_pair(kBasis[x][u], kBasis[x][v]);
}

// The weights of frequencies `U` and `V` in each of the first four outputs.
template <int U, int V>
HWY_INLINE Ints row_factors() {
  alignas(16) static constexpr int32_t kFactors[] = {basis_pair(0, U, V), basis_pair(1, U, V),
                                                     basis_pair(2, U, V), basis_pair(3, U, V)};
  return hn::LoadDup128(kInts, kFactors);
}

// Transforms four columns, and gives their values in each row.
HWY_INLINE void transform_columns(const int16_t* in, const int16_t* quantizers, Ints (&rows)[8]) {
  Shorts lines[4];
  for (int i = 0; i < 4; ++i) {
    lines[i] =
        hn::Mul(hn::Load(kShorts, in + i * kLine), hn::Load(kShorts, quantizers + i * kLine));
  }
  const auto term = [&](int line, int y, int u, int v)
                        HWY_ATTR { return dot(lines[line], hn::Set(kInts, basis_pair(y, u, v))); };
  for (int y = 0; y < 2; ++y) {
    const Ints middle = hn::Add(term(0, y, 0, 4), hn::Set(kInts, kColumnRounding));
    const Ints offset = term(1, y, 2, 6);
    const auto finish = [&](int row, Ints even) HWY_ATTR {
      const Ints odd = hn::Add(term(2, row, 1, 3), term(3, row, 5, 7));
      rows[row] = hn::ShiftRight<kColumnShift>(hn::Add(even, odd));
      rows[7 - row] = hn::ShiftRight<kColumnShift>(hn::Sub(even, odd));
    };
    finish(y, hn::Add(middle, offset));
    finish(3 - y, hn::Sub(middle, offset));
  }
}

// The two terms that four frequencies add to a row. They are at `First` in `values`.
template <int First, int Frequency>
HWY_INLINE void add_terms(Shorts values, Ints& even, Ints& odd) {
  const Ints pairs = hn::BitCast(kInts, values);
  even = hn::Add(even, dot(hn::BitCast(kShorts, hn::Broadcast<First>(pairs)),
                           row_factors<Frequency, Frequency + 2>()));
  odd = hn::Add(odd, dot(hn::BitCast(kShorts, hn::Broadcast<First + 1>(pairs)),
                         row_factors<Frequency + 1, Frequency + 3>()));
}

template <int First, bool IsWide>
HWY_INLINE void transform_row(Shorts values, uint8_t* out) {
  Ints even = hn::Set(kInts, kRowRounding);
  Ints odd = hn::Zero(kInts);
  add_terms<First, 0>(values, even, odd);
  if constexpr (IsWide) {
    add_terms<2, 4>(values, even, odd);
  }
  const Ints left = hn::ShiftRight<kRowShift>(hn::Add(even, odd));
  const Ints right = hn::Shuffle0123(hn::ShiftRight<kRowShift>(hn::Sub(even, odd)));
  hn::StoreU(hn::DemoteTo(kPixels, hn::ReorderDemote2To(kShorts, left, right)), kPixels, out);
}

// Its sign bit is set if a value is out of range.
HWY_INLINE Shorts range_check(Shorts values) {
  return hn::Add(values, hn::Set(kShorts, kIntermediateLimit));
}

HWY_INLINE bool transform_blocks(const int16_t* in, const int16_t* quantizers, uint8_t* out,
                                 ptrdiff_t stride) {
  Shorts high_columns = hn::Zero(kShorts);
  for (int line = 4; line < 8; ++line) {
    high_columns = hn::Or(high_columns, hn::Load(kShorts, in + line * kLine));
  }
  Ints low[8];
  transform_columns(in, quantizers, low);
  Shorts checks = hn::Zero(kShorts);
  if (hn::AllTrue(kShorts, hn::Eq(high_columns, hn::Zero(kShorts)))) {
    for (int y = 0; y < 8; y += 2) {
      const Shorts two_rows = hn::ReorderDemote2To(kShorts, low[y], low[y + 1]);
      checks = hn::Or(checks, range_check(two_rows));
      transform_row<0, false>(two_rows, out + y * stride);
      transform_row<2, false>(two_rows, out + (y + 1) * stride);
    }
  } else {
    Ints high[8];
    transform_columns(in + 4 * kLine, quantizers + 4 * kLine, high);
    for (int y = 0; y < 8; ++y) {
      const Shorts row = hn::ReorderDemote2To(kShorts, low[y], high[y]);
      checks = hn::Or(checks, range_check(row));
      transform_row<0, true>(row, out + y * stride);
    }
  }
  return hn::AllFalse(kShorts, hn::Lt(checks, hn::Zero(kShorts)));
}

#endif

bool inverse_transform(const int16_t* groups, int first, int end, const GroupQuantizers& quantizers,
                       uint8_t* out, ptrdiff_t stride) {
  bool is_in_range = true;
  for (int block = first / kBlocksAtOnce * kBlocksAtOnce; block < end; block += kBlocksAtOnce) {
    const int16_t* in = groups + block_origin(block);
    is_in_range &= transform_blocks(in, quantizers.values.data(), out + 8 * block, stride);
  }
  return is_in_range;
}

}  // namespace
}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::jpeg {

HWY_EXPORT(inverse_transform);

void GroupQuantizers::fill(const std::array<uint16_t, 64>& quantizers) {
  for (int k = 0; k < 64; ++k) {
    for (int block = 0; block < kGroupBlocks; ++block) {
      values[place_in_group(block, kZigzag[k] / 8, kZigzag[k] % 8)] =
          static_cast<int16_t>(quantizers[k]);
    }
  }
}

bool inverse_transform(const int16_t* groups, int first, int end, const GroupQuantizers& quantizers,
                       uint8_t* out, ptrdiff_t stride) {
  return HWY_DYNAMIC_DISPATCH(inverse_transform)(groups, first, end, quantizers, out, stride);
}

}  // namespace stoker::kernels::jpeg
#endif
