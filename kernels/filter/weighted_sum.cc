#include <stoker/kernels/filter/weighted_sum.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/filter/weighted_sum.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <bool kToEven, class D>
HWY_INLINE void store_sums(D d, hn::Vec<D> sums, float* out) {
  hn::StoreU(sums, d, out);
}

template <bool kToEven, class D>
HWY_INLINE void store_sums(D d, hn::Vec<D> sums, uint8_t* out) {
  const hn::RebindToSigned<D> di;
  const hn::Rebind<uint8_t, D> bytes;
  // In this order, NaN gives 0.
  const auto clamped = hn::Min(hn::Max(sums, hn::Zero(d)), hn::Set(d, 255.0F));
  // Floats from 2^23 on are whole, so adding it rounds. Just under a half keeps 0.49999997 at 0.
  const auto whole =
      kToEven ? hn::And(hn::BitCast(di, hn::Add(clamped, hn::Set(d, 0x1p23F))), hn::Set(di, 0xFF))
              : hn::ConvertTo(di, hn::Add(clamped, hn::Set(d, 0x1.fffffep-2F)));
  hn::StoreU(hn::DemoteTo(bytes, whole), bytes, out);
}

/// The sums of `kVectors` adjacent vectors in each of `kRows` rows, which stay in registers.
template <class D, int kRows, int kVectors>
class SumBlock {
 public:
  HWY_INLINE SumBlock(const WeightedSum& sum, int64_t offset) {
    for (auto& row : sums_) {
      for (auto& vector : row) {
        vector = hn::Zero(D());
      }
    }
    const int64_t height = sum.height;
    const int64_t pitch = sum.source_pitch;
    if (kRows == 1 && height == 1) {
      for (const FilterTap& tap : sum.taps) {
        add<0, 0>(tap.source + offset, tap.weights, 0);
      }
      return;
    }
    for (const FilterTap& tap : sum.taps) {
      const float* source = tap.source + offset;
      // The first and last three source rows serve only some of the block's.
      if constexpr (kRows > 1) {
        static_assert(kRows == 4);
        add<0, 0>(source, tap.weights, 0);
        add<0, 1>(source + pitch, tap.weights, 1);
        add<0, 2>(source + 2 * pitch, tap.weights, 2);
      }
#pragma GCC unroll 1
      for (int64_t y = kRows - 1; y < height; ++y) {
        add<0, kRows - 1>(source + y * pitch, tap.weights, y);
      }
      if constexpr (kRows > 1) {
        add<1, 3>(source + height * pitch, tap.weights, height);
        add<2, 3>(source + (height + 1) * pitch, tap.weights, height + 1);
        add<3, 3>(source + (height + 2) * pitch, tap.weights, height + 2);
      }
    }
  }

  template <bool kToEven, class Out>
  HWY_INLINE void store(Out* out, int64_t pitch) const {
#pragma GCC unroll 16
    for (int index = 0; index < kRows * kVectors; ++index) {
      const int row = index / kVectors;
      const int vector = index % kVectors;
      store_sums<kToEven>(D(), sums_[row][vector], out + row * pitch + vector * hn::Lanes(D()));
    }
  }

 private:
  /// Adds source row `y` to the rows from `kFirst` to `kLast`.
  template <int kFirst, int kLast>
  HWY_INLINE void add(const float* source, const float* weights, int64_t y) {
#pragma GCC unroll 4
    for (int vector = 0; vector < kVectors; ++vector) {
      auto values = hn::LoadU(D(), source + vector * hn::Lanes(D()));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
      if constexpr (kFirst < kLast) {
        asm("" : "+v"(values.raw));  // Or GCC repeats the unaligned load for each row.
      }
#endif
#pragma GCC unroll 4
      for (int row = kFirst; row <= kLast; ++row) {
        sums_[row][vector] = hn::MulAdd(hn::Set(D(), weights[y - row]), values, sums_[row][vector]);
      }
    }
  }

  hn::Vec<D> sums_[kRows][kVectors];
};

using FloatVector = hn::ScalableTag<float>;
constexpr auto kFloatLanes = static_cast<int64_t>(hn::MaxLanes(FloatVector()));

/// Computes `kRows` rows of at least one vector, whose sources start at `offset`.
template <int kRows, bool kToEven, class Out>
void sum_strip(const WeightedSum& given, int64_t offset, int64_t count, Out* out, int64_t pitch) {
  constexpr int kVectors = kRows == 1 ? 4 : 2;
  const WeightedSum sum = given;  // Which the stores cannot alias.
  int64_t x = 0;
  for (; x + kVectors * kFloatLanes <= count; x += kVectors * kFloatLanes) {
    SumBlock<FloatVector, kRows, kVectors>(sum, offset + x).template store<kToEven>(out + x, pitch);
  }
  for (; x < count; x += kFloatLanes) {
    const int64_t at = std::min(x, count - kFloatLanes);
    SumBlock<FloatVector, kRows, 1>(sum, offset + at).template store<kToEven>(out + at, pitch);
  }
}

template <bool kToEven, class Out>
void sum_rows(const WeightedSum& sum, int64_t rows, int64_t offset, int64_t count, Out* out,
              int64_t pitch) {
  constexpr int kRows = WeightedSum::kBlockRows;
  for (int64_t y = 0; y < rows;) {
    const int64_t start = offset + y * sum.source_pitch;
    if (count < kFloatLanes) {
      for (int64_t x = 0; x < count; ++x) {
        SumBlock<hn::CappedTag<float, 1>, 1, 1>(sum, start + x)
            .template store<kToEven>(out + y * pitch + x, 0);
      }
      ++y;
    } else if (y + kRows <= rows && sum.height >= kRows - 1) {
      sum_strip<kRows, kToEven>(sum, start, count, out + y * pitch, pitch);
      y += kRows;
    } else {
      sum_strip<1, kToEven>(sum, start, count, out + y * pitch, pitch);
      ++y;
    }
  }
}

void sum_through_tiles(const WeightedSum& sum) {
  constexpr int64_t kRows = WeightedSum::kBlockRows;
  constexpr int64_t kColumns = 512;
  alignas(64) float tile[kRows * kColumns];
  for (int64_t y = 0; y < sum.rows; y += kRows) {
    for (int64_t x = 0; x < sum.columns; x += kColumns) {
      const int64_t rows = std::min(kRows, sum.rows - y);
      const int64_t count = std::min(kColumns, sum.columns - x);
      sum_rows<false>(sum, rows, y * sum.source_pitch + x, count, tile, kColumns);
      for (int64_t row = 0; row < rows; ++row) {
        float* sums = tile + row * kColumns;
        if (sum.rounds_to_even && is_integer(sum.out_dtype)) {
          std::fill(sums + count, sums + round_up(count, kFloatLanes), 0.0F);
          for (int64_t at = 0; at < count; at += kFloatLanes) {
            hn::Store(hn::Round(hn::Load(FloatVector(), sums + at)), FloatVector(), sums + at);
          }
        }
        const int64_t place = ((y + row) * sum.out_pitch + x) * size_of(sum.out_dtype);
        from_float(sums, static_cast<std::byte*>(sum.out) + place, sum.out_dtype, count);
      }
    }
  }
}

void compute_sum(const WeightedSum& sum) {
  if (sum.out_dtype == DType::Float32) {
    sum_rows<false>(sum, sum.rows, 0, sum.columns, static_cast<float*>(sum.out), sum.out_pitch);
  } else if (sum.out_dtype == DType::UInt8) {
    const auto sum_bytes = sum.rounds_to_even ? sum_rows<true, uint8_t> : sum_rows<false, uint8_t>;
    sum_bytes(sum, sum.rows, 0, sum.columns, static_cast<uint8_t*>(sum.out), sum.out_pitch);
  } else {
    sum_through_tiles(sum);
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(compute_sum);

void compute(const WeightedSum& sum) { HWY_DYNAMIC_DISPATCH(compute_sum)(sum); }

}  // namespace stoker::kernels
#endif
