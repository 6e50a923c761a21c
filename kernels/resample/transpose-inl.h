// Included once for each Highway target.
#if defined(STOKER_RESAMPLE_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_RESAMPLE_TRANSPOSE_INL_H
#undef STOKER_RESAMPLE_TRANSPOSE_INL_H
#else
#define STOKER_RESAMPLE_TRANSPOSE_INL_H
#endif

#include <stoker/kernels/simd.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

template <class D, class T>
HWY_INLINE void transpose_square(D /*tag*/, const T* in, int64_t /*in_pitch*/, T* out,
                                 int64_t /*out_pitch*/) {
  *out = *in;
}

#else

/// Transposes the square that each 128-bit block of `rows` forms with the same block of the others.
template <class D, size_t kRows>
HWY_INLINE void transpose_blocks(D tag, hn::Vec<D> (&rows)[kRows]) {
  // Interleaving the first half with the second rotates the bits of (row, column) by one place.
  HWY_UNROLL(3)
  for (size_t turned = 1; turned < kRows; turned *= 2) {
    hn::Vec<D> mixed[kRows];
    for (size_t i = 0; i < kRows / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + kRows / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + kRows / 2]);
    }
    for (size_t i = 0; i < kRows; ++i) {
      rows[i] = mixed[i];
    }
  }
}

/// Transposes as many rows as a vector of one or two blocks has lanes. Pitches are in elements.
template <class D, class T>
HWY_INLINE void transpose_square(D tag, const T* HWY_RESTRICT in, int64_t in_pitch,
                                 T* HWY_RESTRICT out, int64_t out_pitch) {
  constexpr int64_t kLanes = hn::MaxLanes(D());
  constexpr int64_t kBlock = 16 / sizeof(T);
  for (int64_t column = 0; column < kLanes; column += kBlock) {
    hn::Vec<D> rows[kBlock];
    for (int64_t i = 0; i < kBlock; ++i) {
      const T* row = in + i * in_pitch + column;
      if constexpr (kLanes == kBlock) {
        rows[i] = hn::Load(tag, row);
      } else {
        // Loads can cross blocks for nothing, where shuffles are slow to.
        const hn::Half<D> half;
        rows[i] = hn::Combine(tag, hn::Load(half, row + kBlock * in_pitch), hn::Load(half, row));
      }
    }
    transpose_blocks(tag, rows);
    for (int64_t i = 0; i < kBlock; ++i) {
      hn::Store(rows[i], tag, out + (column + i) * out_pitch);
    }
  }
}

#endif

}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
