// Loads and stores that convert between float lanes and any element type of up to 32 bits, with
// the results of `stoker::convert`. For kernels that are compiled once for each Highway target.

#if defined(STOKER_KERNELS_CONVERT_FLOAT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_KERNELS_CONVERT_FLOAT_LANES_INL_H
#undef STOKER_KERNELS_CONVERT_FLOAT_LANES_INL_H
#else
#define STOKER_KERNELS_CONVERT_FLOAT_LANES_INL_H
#endif

#include <stoker/core/float16.h>
#include <stoker/kernels/simd.h>

#include <cstdint>
#include <type_traits>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE::float_lanes {

namespace hn = hwy::HWY_NAMESPACE;

// Capped so that a vector's worth of elements fits a buffer on the stack.
inline constexpr int64_t kMaxLanes = 16;
using FloatTag = hn::CappedTag<float, kMaxLanes>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;

/// The Highway lane type that holds the bits of a `T`.
template <class T>
using Lane = std::conditional_t<std::is_same_v<T, bool>, uint8_t,
                                std::conditional_t<std::is_class_v<T>, uint16_t, T>>;

template <class T>
using LaneTag = hn::Rebind<Lane<T>, FloatTag>;

using Halves = hn::Vec<LaneTag<Float16>>;

// Without F16C, Highway 1.0 truncates to float16 and knows no infinity or NaN.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)

HWY_INLINE Floats from_float16(Halves halves) {
  return hn::PromoteTo(FloatTag(), hn::BitCast(hn::Rebind<hwy::float16_t, FloatTag>(), halves));
}

HWY_INLINE Halves to_float16(Floats values) {
  const hn::Rebind<hwy::float16_t, FloatTag> half;
  return hn::BitCast(LaneTag<Float16>(), hn::DemoteTo(half, values));
}

#else

inline constexpr int32_t kExponentGap = (127 - 15) << 23;

HWY_INLINE Floats from_float16(Halves halves) {
  const FloatTag d;
  const IntTag di;
  const Ints bits = hn::PromoteTo(di, halves);
  const Ints magnitude = hn::And(bits, hn::Set(di, 0x7FFF));
  const Ints normal = hn::Add(hn::ShiftLeft<13>(magnitude), hn::Set(di, kExponentGap));
  const Ints special = hn::Or(normal, hn::Set(di, 0x7F800000));
  const Floats subnormal = hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-24F));
  Ints result = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7BFF)), special, normal);
  result =
      hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x400)), hn::BitCast(di, subnormal), result);
  return hn::BitCast(d, hn::Or(result, hn::ShiftLeft<16>(hn::Xor(bits, magnitude))));
}

HWY_INLINE Halves to_float16(Floats values) {
  const FloatTag d;
  const IntTag di;
  const Ints bits = hn::BitCast(di, values);
  const Ints magnitude = hn::And(bits, hn::Set(di, 0x7FFFFFFF));
  const Ints clamped = hn::Min(magnitude, hn::BitCast(di, hn::Set(d, 65536.0F)));
  const Ints odd = hn::And(hn::ShiftRight<13>(clamped), hn::Set(di, 1));
  const Ints normal =
      hn::ShiftRight<13>(hn::Add(hn::Add(clamped, odd), hn::Set(di, 0xFFF - kExponentGap)));
  // Floats next to 0.5 are as far apart as subnormal halves, so the addition does the rounding.
  const Floats half = hn::Set(d, 0.5F);
  const Ints subnormal =
      hn::Sub(hn::BitCast(di, hn::Add(hn::BitCast(d, clamped), half)), hn::BitCast(di, half));
  const Ints smallest_normal = hn::BitCast(di, hn::Set(d, 0x1p-14F));
  Ints result = hn::IfThenElse(hn::Lt(magnitude, smallest_normal), subnormal, normal);
  result = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7F800000)), hn::Set(di, 0x7E00), result);
  const Ints sign = hn::And(hn::ShiftRight<16>(bits), hn::Set(di, 0x8000));
  return hn::DemoteTo(LaneTag<Float16>(), hn::Or(result, sign));
}

#endif

HWY_INLINE Halves to_bfloat16(Floats values) {
  const hn::RebindToUnsigned<FloatTag> du;
  const auto bits = hn::BitCast(du, values);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1));
  const auto rounded = hn::Add(hn::Add(bits, odd), hn::Set(du, 0x7FFF));
  const auto quiet_nan = hn::Or(bits, hn::Set(du, 0x400000));
  const auto result = hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(values)), quiet_nan, rounded);
  return hn::DemoteTo(LaneTag<BFloat16>(), hn::BitCast(IntTag(), hn::ShiftRight<16>(result)));
}

// Rounds half away from zero and saturates; NaN gives 0.
HWY_INLINE Ints to_int32(Floats values) {
  // Just under a half, or the largest float below 0.5 would round up in the addition.
  const Floats nudge = hn::CopySignToAbs(hn::Set(FloatTag(), 0x1.fffffep-2F), values);
  return hn::ConvertTo(IntTag(), hn::IfThenZeroElse(hn::IsNaN(values), hn::Add(values, nudge)));
}

/// Reads one vector's worth of elements as floats.
template <class T>
HWY_INLINE Floats load(const T* in) {
  const FloatTag d;
  const IntTag di;
  const auto lanes = hn::LoadU(LaneTag<T>(), reinterpret_cast<const Lane<T>*>(in));
  if constexpr (std::is_same_v<T, float>) {
    return lanes;
  } else if constexpr (std::is_same_v<T, Float16>) {
    return from_float16(lanes);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(di, lanes)));
  } else if constexpr (std::is_same_v<T, bool>) {
    return hn::ConvertTo(d, hn::Min(hn::PromoteTo(di, lanes), hn::Set(di, 1)));
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return hn::ConvertTo(d, lanes);
  } else if constexpr (std::is_same_v<T, uint32_t>) {
    const Floats high = hn::ConvertTo(d, hn::BitCast(di, hn::ShiftRight<16>(lanes)));
    const Floats low = hn::ConvertTo(d, hn::And(hn::BitCast(di, lanes), hn::Set(di, 0xFFFF)));
    return hn::MulAdd(high, hn::Set(d, 65536.0F), low);
  } else {
    return hn::ConvertTo(d, hn::PromoteTo(di, lanes));
  }
}

/// Converts floats to the lanes that a store of `T` writes.
template <class T>
HWY_INLINE hn::Vec<LaneTag<T>> narrow(Floats values) {
  const FloatTag d;
  const IntTag di;
  const LaneTag<T> narrowed;
  if constexpr (std::is_same_v<T, float>) {
    return values;
  } else if constexpr (std::is_same_v<T, Float16>) {
    return to_float16(values);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat16(values);
  } else if constexpr (std::is_same_v<T, bool>) {
    const auto is_zero = hn::RebindMask(di, hn::Eq(values, hn::Zero(d)));
    return hn::DemoteTo(narrowed, hn::IfThenZeroElse(is_zero, hn::Set(di, 1)));
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return to_int32(values);
  } else if constexpr (std::is_same_v<T, uint32_t>) {
    const Floats top = hn::Set(d, 0x1p31F);
    const auto is_large = hn::Ge(values, top);
    const Ints rest = to_int32(hn::IfThenElse(is_large, hn::Sub(values, top), values));
    const Ints top_bit = hn::IfThenElseZero(hn::RebindMask(di, is_large), hn::SignBit(di));
    return hn::BitCast(narrowed, hn::Or(hn::Max(rest, hn::Zero(di)), top_bit));
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    // Highway 1.0 does not saturate large values on the way to uint8.
    return hn::DemoteTo(narrowed, hn::Min(to_int32(values), hn::Set(di, 255)));
  } else {
    return hn::DemoteTo(narrowed, to_int32(values));
  }
}

/// Writes one vector of floats as elements of `T`.
template <class T>
HWY_INLINE void store(Floats values, T* out) {
  hn::StoreU(narrow<T>(values), LaneTag<T>(), reinterpret_cast<Lane<T>*>(out));
}

}  // namespace stoker::kernels::HWY_NAMESPACE::float_lanes
HWY_AFTER_NAMESPACE();

#endif
