// Included once for each target, so it has Highway's toggle in place of a guard.
#if defined(STOKER_KERNELS_JPEG_DOT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_KERNELS_JPEG_DOT_INL_H
#undef STOKER_KERNELS_JPEG_DOT_INL_H
#else
#define STOKER_KERNELS_JPEG_DOT_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

namespace hn = hwy::HWY_NAMESPACE;

// A block of a group has 128 bits of a vector, within which shuffles are cheap.
inline constexpr hn::CappedTag<int16_t, 32> kShorts;
inline constexpr hn::CappedTag<int32_t, 16> kInts;
using Shorts = hn::Vec<hn::CappedTag<int16_t, 32>>;
using Ints = hn::Vec<hn::CappedTag<int32_t, 16>>;

constexpr int32_t factor_pair(int16_t first, int16_t second) {
  return second * 65536 + static_cast<uint16_t>(first);
}

/// Multiplies neighbouring values by the two halves of a factor, and adds the products.
HWY_INLINE Ints dot(Shorts pairs, Ints factors) {
  Ints odd = hn::Zero(kInts);
  const Ints even = hn::ReorderWidenMulAccumulate(kInts, pairs, hn::BitCast(kShorts, factors),
                                                  hn::Zero(kInts), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

#endif

}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
