#include <stoker/kernels/masks/changes.h>

#include <stoker/kernels/simd.h>

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/masks/changes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kBlockBytes = 64;

/// A bit for each byte of a block, which is set where the two differ.
HWY_INLINE uint64_t differences(const uint8_t* a, const uint8_t* b) {
  constexpr hn::CappedTag<uint8_t, kBlockBytes> kBytes;
  uint64_t equal = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < kBlockBytes; at += hn::Lanes(kBytes)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(kBytes, hn::Eq(hn::LoadU(kBytes, a + at), hn::LoadU(kBytes, b + at)),
                      reinterpret_cast<uint8_t*>(&bits));
    equal |= bits << at;
  }
  return ~equal;
}

int32_t find_changes(const std::byte* elements, int64_t element_size, int32_t first, int32_t last,
                     int32_t* out) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(elements);
  const int shift = std::countr_zero(static_cast<uint64_t>(element_size));
  int32_t count = 0;
  int32_t previous = -1;
  // Several bytes of one element may differ.
  const auto add = [&](int64_t byte) {
    const auto index = static_cast<int32_t>(byte >> shift);
    out[count] = index;
    count += index != previous ? 1 : 0;
    previous = index;
  };
  int64_t at = first * element_size;
  const int64_t end = last * element_size;
  for (; at + kBlockBytes <= end; at += kBlockBytes) {
    for (uint64_t bits = differences(bytes + at, bytes + at - element_size); bits != 0;
         bits &= bits - 1) {
      add(at + std::countr_zero(bits));
    }
  }
  for (; at < end; ++at) {
    if (bytes[at] != bytes[at - element_size]) {
      add(at);
    }
  }
  return count;
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(find_changes);

int32_t find_changes(const std::byte* elements, int64_t element_size, int32_t first, int32_t last,
                     int32_t* out) {
  return HWY_DYNAMIC_DISPATCH(find_changes)(elements, element_size, first, last, out);
}

}  // namespace stoker::kernels
#endif
