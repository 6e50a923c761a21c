// A tile holds one signal in each lane of a vector: its row `i` has element `i` of all of them.

#if defined(STOKER_KERNELS_DSP_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_KERNELS_DSP_TILES_INL_H
#undef STOKER_KERNELS_DSP_TILES_INL_H
#else
#define STOKER_KERNELS_DSP_TILES_INL_H
#endif

#include <stoker/kernels/dsp/signals.h>
#include <stoker/kernels/simd.h>

#include <hwy/highway.h>
#include <stoker/kernels/resample/transpose-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::dsp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
inline constexpr int64_t kLanes = hn::MaxLanes(Tag());

#if HWY_TARGET != HWY_SCALAR

/// Each 128-bit block from its own place, `pitch` elements after the last.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const float* from, int64_t pitch) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(tag, from);
  } else {
    constexpr int64_t kHalfBlocks = hn::MaxLanes(D()) / 8;
    const hn::Half<D> half;
    return hn::Combine(tag, load_blocks(half, from + kHalfBlocks * pitch, pitch),
                       load_blocks(half, from, pitch));
  }
}

template <class D>
HWY_INLINE void store_blocks(hn::Vec<D> blocks, D tag, float* to, int64_t pitch) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    hn::StoreU(blocks, tag, to);
  } else {
    constexpr int64_t kHalfBlocks = hn::MaxLanes(D()) / 8;
    const hn::Half<D> half;
    store_blocks(hn::LowerHalf(half, blocks), half, to, pitch);
    store_blocks(hn::UpperHalf(half, blocks), half, to + kHalfBlocks * pitch, pitch);
  }
}

#endif

/// How many rows can move four at a time, by transposing.
HWY_INLINE int64_t turned_rows(int64_t signals, int64_t element_step, int64_t length) {
  return kLanes >= 4 && signals == kLanes && element_step == 1 ? length / 4 * 4 : 0;
}

/// Fills `length` rows from at most `kLanes` signals. Other lanes become zero.
HWY_MAYBE_UNUSED static void load_tile(const Signals<const float> in, int64_t length, float* tile) {
  const Tag tag;
  if (in.count == kLanes && in.signal_step == 1) {
    for (int64_t row = 0; row < length; ++row) {
      hn::Store(hn::LoadU(tag, in.data + row * in.element_step), tag, tile + row * kLanes);
    }
    return;
  }
  const int64_t turned = turned_rows(in.count, in.element_step, length);
#if HWY_TARGET != HWY_SCALAR
  for (int64_t row = 0; row < turned; row += 4) {
    Vector rows[4];
    for (int64_t i = 0; i < 4; ++i) {
      rows[i] = load_blocks(tag, in.data + i * in.signal_step + row, 4 * in.signal_step);
    }
    kernels::HWY_NAMESPACE::transpose_blocks(tag, rows);
    for (int64_t i = 0; i < 4; ++i) {
      hn::Store(rows[i], tag, tile + (row + i) * kLanes);
    }
  }
#endif
  for (int64_t row = turned; row < length; ++row) {
    hn::Store(hn::Zero(tag), tag, tile + row * kLanes);
    for (int64_t lane = 0; lane < in.count; ++lane) {
      tile[row * kLanes + lane] = in.data[lane * in.signal_step + row * in.element_step];
    }
  }
}

/// The reverse.
HWY_MAYBE_UNUSED static void store_tile(const float* tile, int64_t length,
                                        const Signals<float> out) {
  const Tag tag;
  if (out.count == kLanes && out.signal_step == 1) {
    for (int64_t row = 0; row < length; ++row) {
      hn::StoreU(hn::Load(tag, tile + row * kLanes), tag, out.data + row * out.element_step);
    }
    return;
  }
  const int64_t turned = turned_rows(out.count, out.element_step, length);
#if HWY_TARGET != HWY_SCALAR
  for (int64_t row = 0; row < turned; row += 4) {
    Vector rows[4];
    for (int64_t i = 0; i < 4; ++i) {
      rows[i] = hn::Load(tag, tile + (row + i) * kLanes);
    }
    kernels::HWY_NAMESPACE::transpose_blocks(tag, rows);
    for (int64_t i = 0; i < 4; ++i) {
      store_blocks(rows[i], tag, out.data + i * out.signal_step + row, 4 * out.signal_step);
    }
  }
#endif
  for (int64_t row = turned; row < length; ++row) {
    for (int64_t lane = 0; lane < out.count; ++lane) {
      out.data[lane * out.signal_step + row * out.element_step] = tile[row * kLanes + lane];
    }
  }
}

}  // namespace stoker::kernels::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
