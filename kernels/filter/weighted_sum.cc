#include <stoker/kernels/filter/weighted_sum.h>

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
  hn::StoreU(kToEven ? hn::Round(sums) : sums, d, out);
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

template <bool kToEven, class D, class Out>
HWY_INLINE void sum_vector(D d, std::span<const FilterTap> taps, int64_t offset, Out* out) {
  auto sums = hn::Zero(d);
  for (const FilterTap& tap : taps) {
    sums = hn::MulAdd(hn::Set(d, tap.weight), hn::LoadU(d, tap.source + offset), sums);
  }
  store_sums<kToEven>(d, sums, out);
}

template <bool kToEven, class Out>
void sum_row(std::span<const FilterTap> taps, int64_t offset, int64_t count, Out* out) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  if (count < lanes) {
    for (int64_t x = 0; x < count; ++x) {
      sum_vector<kToEven>(hn::CappedTag<float, 1>(), taps, offset + x, out + x);
    }
    return;
  }
  int64_t x = 0;
  for (; x + 4 * lanes <= count; x += 4 * lanes) {
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (const FilterTap& tap : taps) {
      const auto weight = hn::Set(d, tap.weight);
      const float* source = tap.source + offset + x;
      first = hn::MulAdd(weight, hn::LoadU(d, source), first);
      second = hn::MulAdd(weight, hn::LoadU(d, source + lanes), second);
      third = hn::MulAdd(weight, hn::LoadU(d, source + 2 * lanes), third);
      fourth = hn::MulAdd(weight, hn::LoadU(d, source + 3 * lanes), fourth);
    }
    store_sums<kToEven>(d, first, out + x);
    store_sums<kToEven>(d, second, out + x + lanes);
    store_sums<kToEven>(d, third, out + x + 2 * lanes);
    store_sums<kToEven>(d, fourth, out + x + 3 * lanes);
  }
  for (; x < count; x += lanes) {
    const int64_t start = std::min(x, count - lanes);
    sum_vector<kToEven>(d, taps, offset + start, out + start);
  }
}

template <bool kToEven>
void sum_rows(const WeightedSum& sum) {
  constexpr int64_t kTileElements = 1024;
  const int64_t element_bytes = size_of(sum.out_dtype);
  for (int64_t y = 0; y < sum.rows; ++y) {
    const int64_t offset = y * sum.source_pitch;
    uint8_t* out = static_cast<uint8_t*>(sum.out) + y * sum.out_pitch * element_bytes;
    if (sum.out_dtype == DType::Float32) {
      sum_row<false>(sum.taps, offset, sum.columns, reinterpret_cast<float*>(out));
    } else if (sum.out_dtype == DType::UInt8) {
      sum_row<kToEven>(sum.taps, offset, sum.columns, out);
    } else {
      alignas(64) float tile[kTileElements];
      for (int64_t x = 0; x < sum.columns; x += kTileElements) {
        const int64_t count = std::min(kTileElements, sum.columns - x);
        sum_row<kToEven>(sum.taps, offset + x, count, tile);
        from_float(tile, out + x * element_bytes, sum.out_dtype, count);
      }
    }
  }
}

void compute_sum(const WeightedSum& sum) {
  sum.rounds_to_even&& is_integer(sum.out_dtype) ? sum_rows<true>(sum) : sum_rows<false>(sum);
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
