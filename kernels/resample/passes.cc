#include <stoker/kernels/resample/passes.h>
#include <stoker/kernels/simd.h>

#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/resample/passes.cc"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <stoker/kernels/resample/transpose-inl.h>

#include <hwy/highway.h>

// Fixed point: a byte enters as (byte - 128) * 256. Multiplying by a weight keeps the rounded upper
// half, which leaves seven fractional bits after the rows are blended and six after the columns.
//
// Float: multiplications and additions are not fused, since not every target can fuse them.

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

/// Strips are as tall as a vector is long, and `transpose_square` takes two blocks at most.
template <class Value>
using Tag = hn::CappedTag<Value, 32 / sizeof(Value)>;
template <class Value>
using Vector = hn::Vec<Tag<Value>>;
template <class Value>
constexpr int64_t kLanes = hn::MaxLanes(Tag<Value>());

/// Independent sums that hide the latency of one.
constexpr int kGroup = 4;

template <class Value>
HWY_INLINE Vector<Value> load(const Value* in, Tag<Value> tag) {
  return hn::LoadU(tag, in);
}

template <std::integral In>
HWY_INLINE Vector<float> load(const In* in, Tag<float> tag) {
  const hn::Rebind<int32_t, Tag<float>> wide;
  return hn::ConvertTo(tag, hn::PromoteTo(wide, hn::LoadU(hn::Rebind<In, Tag<float>>(), in)));
}

HWY_INLINE Vector<int16_t> load(const uint8_t* in, Tag<int16_t> tag) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // One shuffle both widens and shifts.
  alignas(32) static constexpr int8_t kToUpperBytes[] = {-1, 0,  -1, 1,  -1, 2,  -1, 3,  -1, 4,  -1,
                                                         5,  -1, 6,  -1, 7,  -1, 8,  -1, 9,  -1, 10,
                                                         -1, 11, -1, 12, -1, 13, -1, 14, -1, 15};
  const auto shifted =
      hn::BitCast(tag, hn::TableLookupBytesOr0(hn::LoadDup128(Tag<uint8_t>(), in),
                                               hn::Load(Tag<int8_t>(), kToUpperBytes)));
#else
  const auto shifted =
      hn::ShiftLeft<8>(hn::PromoteTo(tag, hn::LoadU(hn::Rebind<uint8_t, Tag<int16_t>>(), in)));
#endif
  return hn::Xor(shifted, hn::Set(tag, INT16_MIN));
}

HWY_INLINE Vector<float> times(Vector<float> values, Vector<float> weight) {
  return hn::Mul(values, weight);
}

HWY_INLINE Vector<int16_t> times(Vector<int16_t> values, Vector<int16_t> weight) {
  return hn::MulFixedPoint15(values, weight);
}

HWY_INLINE void store(Vector<float> values, float* out) { hn::StoreU(values, Tag<float>(), out); }

template <std::integral Out>
HWY_INLINE void store(Vector<float> values, Out* out) {
  // NearestInt settles ties differently from one target to another.
  const auto half = hn::CopySignToAbs(hn::Set(Tag<float>(), 0.5F), values);
  const auto rounded = hn::ConvertTo(hn::Rebind<int32_t, Tag<float>>(), hn::Add(values, half));
  const hn::Rebind<Out, Tag<float>> narrow;
  hn::StoreU(hn::DemoteTo(narrow, rounded), narrow, out);
}

/// Rounds and saturates two fixed-point vectors to the first and second byte of each lane.
HWY_INLINE Vector<int16_t> to_byte_pairs(Vector<int16_t> first, Vector<int16_t> second) {
  static_assert(std::endian::native == std::endian::little);
  constexpr int kFractionBits = 6;
  const Tag<int16_t> tag;
  const auto to_byte = [&](Vector<int16_t> values) HWY_ATTR {
    const auto bias = hn::Set(tag, (128 << kFractionBits) + (1 << (kFractionBits - 1)));
    const auto rounded = hn::ShiftRight<kFractionBits>(hn::Add(values, bias));
    return hn::Clamp(rounded, hn::Zero(tag), hn::Set(tag, 255));
  };
  return hn::Or(to_byte(first), hn::ShiftLeft<8>(to_byte(second)));
}

/// The weighted sum of `taps` runs of `kVectors` vectors, which lie `stride` elements apart.
template <int kVectors, class In, class Value>
HWY_INLINE void blend(const In* HWY_RESTRICT in, int64_t stride, const Value* HWY_RESTRICT weights,
                      int64_t taps, Value* HWY_RESTRICT out) {
  const Tag<Value> tag;
  Vector<Value> sums[kVectors];
  for (int i = 0; i < kVectors; ++i) {
    sums[i] = times(load(in + i * kLanes<Value>, tag), hn::Set(tag, weights[0]));
  }
  for (int64_t tap = 1; tap < taps; ++tap) {
    in += stride;
    const auto weight = hn::Set(tag, weights[tap]);
    for (int i = 0; i < kVectors; ++i) {
      sums[i] = hn::Add(sums[i], times(load(in + i * kLanes<Value>, tag), weight));
    }
  }
  for (int i = 0; i < kVectors; ++i) {
    hn::StoreU(sums[i], tag, out + i * kLanes<Value>);
  }
}

/// `blend` for any `length` of at least `kVectors` vectors. The last step overlaps the one before.
template <int kVectors, class In, class Value>
HWY_INLINE void blend_run(const In* in, int64_t stride, const Value* weights, int64_t taps,
                          int64_t length, Value* out) {
  constexpr int64_t kStep = kVectors * kLanes<Value>;
  for (int64_t next = 0; next < length; next += kStep) {
    const int64_t at = std::min(next, length - kStep);
    blend<kVectors>(in + at, stride, weights, taps, out + at);
  }
}

template <class In, class Value>
void blend_rows(const std::byte* in_bytes, int64_t stride, const std::byte* weight_bytes,
                int64_t taps, int64_t length, std::byte* row_bytes) {
  const auto* in = reinterpret_cast<const In*>(in_bytes);
  const auto* weights = reinterpret_cast<const Value*>(weight_bytes);
  auto* row = reinterpret_cast<Value*>(row_bytes);
  stride /= int64_t{sizeof(In)};
  if (length >= kGroup * kLanes<Value>) {
    blend_run<kGroup>(in, stride, weights, taps, length, row);
  } else if (length >= kLanes<Value>) {
    blend_run<1>(in, stride, weights, taps, length, row);
  } else {
    const Tag<Value> tag;
    const auto term = [&](int64_t tap) HWY_ATTR {
      In padded[kLanes<Value>] = {};
      std::memcpy(padded, in + tap * stride, length * sizeof(In));
      return times(load(padded, tag), hn::Set(tag, weights[tap]));
    };
    auto sum = term(0);
    for (int64_t tap = 1; tap < taps; ++tap) {
      sum = hn::Add(sum, term(tap));
    }
    hn::StoreU(sum, tag, row);
  }
}

template <class Value>
void blend_columns(const std::byte* column_bytes, const int64_t* first, int64_t origin,
                   const std::byte* weight_bytes, int64_t taps, int64_t pixels, int64_t channels,
                   std::byte* blended_bytes) {
  const auto* columns = reinterpret_cast<const Value*>(column_bytes);
  const auto* weights = reinterpret_cast<const Value*>(weight_bytes);
  auto* blended = reinterpret_cast<Value*>(blended_bytes);
  const auto blend_pixels = [&]<int kVectors>(int64_t length) HWY_ATTR {
    for (int64_t i = 0; i < pixels; ++i) {
      blend_run<kVectors>(columns + (first[i] - origin) * length, length, weights + i * taps, taps,
                          length, blended + i * length);
    }
  };
  switch (channels) {
    case 1:
      return blend_pixels.template operator()<1>(kLanes<Value>);
    case 2:
      return blend_pixels.template operator()<2>(2 * kLanes<Value>);
    case 3:
      return blend_pixels.template operator()<3>(3 * kLanes<Value>);
    default:
      return blend_pixels.template operator()<kGroup>(channels * kLanes<Value>);
  }
}

template <class Value>
void rows_to_columns(const std::byte* rows, int64_t pitch, int64_t length, std::byte* columns) {
  for (int64_t x = 0; x < length; x += kLanes<Value>) {
    transpose_square(Tag<Value>(), reinterpret_cast<const Value*>(rows) + x, pitch,
                     reinterpret_cast<Value*>(columns) + x * kLanes<Value>, kLanes<Value>);
  }
}

template <class Value>
void columns_to_rows(std::byte* columns, int64_t length, std::byte* rows, int64_t pitch) {
  for (int64_t x = 0; x < length; x += kLanes<Value>) {
    transpose_square(Tag<Value>(), reinterpret_cast<const Value*>(columns) + x * kLanes<Value>,
                     kLanes<Value>, reinterpret_cast<Value*>(rows) + x, pitch);
  }
}

/// Narrowing to bytes first halves the work of transposing.
void columns_to_byte_rows(std::byte* column_bytes, int64_t length, std::byte* rows, int64_t pitch) {
  const Tag<int16_t> tag;
  constexpr int64_t kColumn = kLanes<int16_t>;
  auto* columns = reinterpret_cast<int16_t*>(column_bytes);
  const int64_t pairs = (length + 1) / 2;
  for (int64_t i = 0; i < pairs; ++i) {
    const int16_t* pair = columns + 2 * i * kColumn;
    hn::Store(to_byte_pairs(hn::Load(tag, pair), hn::Load(tag, pair + kColumn)), tag,
              columns + i * kColumn);
  }
  columns_to_rows<int16_t>(column_bytes, pairs, rows, pitch);
}

void store_byte_row(const std::byte* row, int64_t length, std::byte* out) {
  std::memcpy(out, row, length);
}

template <class Out>
void store_row(const std::byte* row_bytes, int64_t length, std::byte* out_bytes) {
  const Tag<float> tag;
  const auto* row = reinterpret_cast<const float*>(row_bytes);
  auto* out = reinterpret_cast<Out*>(out_bytes);
  if (length < kLanes<float>) {
    Out padded[kLanes<float>];
    store(hn::LoadU(tag, row), padded);
    std::memcpy(out, padded, length * sizeof(Out));
    return;
  }
  const int64_t last = length - kLanes<float>;
  for (int64_t at = 0; at < last; at += kLanes<float>) {
    store(hn::LoadU(tag, row + at), out + at);
  }
  store(hn::LoadU(tag, row + last), out + last);
}

constexpr ResamplePasses kFixedPointPasses = {kLanes<int16_t>,
                                              sizeof(int16_t),
                                              blend_rows<uint8_t, int16_t>,
                                              rows_to_columns<int16_t>,
                                              blend_columns<int16_t>,
                                              columns_to_byte_rows,
                                              store_byte_row};

template <class Element>
constexpr ResamplePasses kFloatPasses = {
    kLanes<float>,          sizeof(float),        blend_rows<Element, float>,
    rows_to_columns<float>, blend_columns<float>, columns_to_rows<float>,
    store_row<Element>};

const ResamplePasses& float_passes(DType dtype) {
  switch (dtype) {
    case DType::UInt8:
      return kFloatPasses<uint8_t>;
    case DType::Int16:
      return kFloatPasses<int16_t>;
    case DType::UInt16:
      return kFloatPasses<uint16_t>;
    default:
      return kFloatPasses<float>;
  }
}

ResamplePasses choose_passes(DType in, DType out, bool fixed_point) {
  if (fixed_point) {
    return kFixedPointPasses;
  }
  ResamplePasses passes = float_passes(in);
  passes.store_row = float_passes(out).store_row;
  return passes;
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(choose_passes);

ResamplePasses resample_passes(DType in, DType out, bool fixed_point) {
  return HWY_DYNAMIC_DISPATCH(choose_passes)(in, out, fixed_point);
}

}  // namespace stoker::kernels
#endif
