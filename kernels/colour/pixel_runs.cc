#include <stoker/kernels/colour/pixel_runs.h>

#include <stoker/kernels/simd.h>

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/colour/pixel_runs.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/colour/pixel_lanes-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using pixel_lanes::Ints;
using pixel_lanes::IntTag;
using pixel_lanes::kLanes;
using FloatTag = hn::Rebind<float, IntTag>;
using Floats = hn::Vec<FloatTag>;

// The low byte of each lane is what `convert` gives.
HWY_INLINE Ints round_to_byte(Floats values) {
  const FloatTag d;
  const IntTag di;
  const Floats least = hn::Set(d, 0.25F);  // Not zero, which the nudge would make subnormal.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  const Floats raised = hn::Max(values, least);  // For NaN, x86 gives the second operand.
#else
  const Floats raised = hn::IfThenElse(hn::Gt(values, least), values, least);
#endif
  const Floats clamped = hn::Min(raised, hn::Set(d, 255));
  // The sum rounds to even, so ties are first moved up.
  const Ints nudged = hn::Or(hn::BitCast(di, clamped), hn::Set(di, 1));
  return hn::BitCast(di, hn::Add(hn::BitCast(d, nudged), hn::Set(d, 0x1p23F)));
}

template <class T, int kChannels>
HWY_INLINE void load_pixels(const T* in, Floats (&values)[kChannels]) {
  const FloatTag d;
  if constexpr (std::is_same_v<T, float> && kChannels == 1) {
    values[0] = hn::LoadU(d, in);
  } else if constexpr (std::is_same_v<T, float>) {
    hn::LoadInterleaved3(d, in, values[0], values[1], values[2]);
  } else if constexpr (kChannels == 1) {
    values[0] = hn::ConvertTo(d, hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<T, IntTag>(), in)));
  } else {
    Ints channels[3];
    pixel_lanes::load_triples(in, channels);
    for (int c = 0; c < 3; ++c) {
      values[c] = hn::ConvertTo(d, channels[c]);
    }
  }
}

template <class T, int kChannels>
HWY_INLINE void store_pixels(const Floats (&values)[kChannels], T* out) {
  const FloatTag d;
  if constexpr (std::is_same_v<T, float> && kChannels == 1) {
    hn::StoreU(values[0], d, out);
  } else if constexpr (std::is_same_v<T, float>) {
    hn::StoreInterleaved3(values[0], values[1], values[2], d, out);
  } else if constexpr (kChannels == 1) {
    const hn::Rebind<T, IntTag> bytes;
    const auto words = hn::BitCast(hn::RebindToUnsigned<IntTag>(), round_to_byte(values[0]));
    hn::StoreU(hn::TruncateTo(bytes, words), bytes, out);
  } else {
    const Ints channels[] = {round_to_byte(values[0]), round_to_byte(values[1]),
                             round_to_byte(values[2])};
    pixel_lanes::store_triples(channels, out);
  }
}

// No multiply-add is fused, so that every instruction set and the GPU give the same bits.
template <class In, int kIn, class Out, int kOut>
HWY_NOINLINE void map_vectors(const ColourMatrix& matrix, const In* HWY_RESTRICT in,
                              Out* HWY_RESTRICT out, int64_t vectors) {
  const FloatTag d;
  const ColourMatrix kept = matrix;
  for (; vectors > 0; --vectors, in += kLanes * kIn, out += kLanes * kOut) {
    Floats values[kIn];
    load_pixels(in, values);
    Floats results[kOut];
#pragma GCC unroll 3
    for (int row = 0; row < kOut; ++row) {
      Floats sum = hn::Mul(values[0], hn::Set(d, kept.weights[row][0]));
      for (int c = 1; c < kIn; ++c) {
        sum = hn::Add(sum, hn::Mul(values[c], hn::Set(d, kept.weights[row][c])));
      }
      results[row] = hn::Add(sum, hn::Set(d, kept.offsets[row]));
    }
    store_pixels(results, out);
  }
}

template <class In, int kIn, class Out, int kOut>
void map_run(const ColourMatrix& matrix, const void* from, void* to, int64_t count) {
  // How many pixels past its own a vector of triples reaches.
  constexpr int kReach = kIn == 3 || kOut == 3 ? (kLanes + 2) / 3 : 0;
  const auto* in = static_cast<const In*>(from);
  auto* out = static_cast<Out*>(to);
  const int64_t vectors = std::max<int64_t>(count - kReach, 0) / kLanes;
  map_vectors<In, kIn, Out, kOut>(matrix, in, out, vectors);

  const int64_t done = vectors * kLanes;
  if (const int64_t rest = count - done; rest > 0) {
    In last_in[(2 * kLanes + kReach) * kIn] = {};
    Out last_out[(2 * kLanes + kReach) * kOut];
    std::memcpy(last_in, in + done * kIn, rest * kIn * sizeof(In));
    map_vectors<In, kIn, Out, kOut>(matrix, last_in, last_out, rest > kLanes ? 2 : 1);
    std::memcpy(out + done * kOut, last_out, rest * kOut * sizeof(Out));
  }
}

template <int kIn, int kOut>
MatrixRun run_between(DType in, DType out) {
  const auto are = [&](DType first, DType second) { return in == first && out == second; };
  if constexpr (kIn == kOut) {
    if (are(DType::UInt8, DType::Float32)) {
      return map_run<uint8_t, kIn, float, kOut>;
    }
    if (are(DType::Float32, DType::UInt8)) {
      return map_run<float, kIn, uint8_t, kOut>;
    }
  }
  if (are(DType::UInt8, DType::UInt8)) {
    return map_run<uint8_t, kIn, uint8_t, kOut>;
  }
  return are(DType::Float32, DType::Float32) ? map_run<float, kIn, float, kOut> : nullptr;
}

MatrixRun find_matrix_run(DType in, int in_channels, DType out, int out_channels) {
  if (in_channels == 1) {
    return out_channels == 1 ? run_between<1, 1>(in, out) : run_between<1, 3>(in, out);
  }
  return out_channels == 1 ? run_between<3, 1>(in, out) : run_between<3, 3>(in, out);
}

// Returns how many pixels it did.
int64_t rearrange_vectors(const uint8_t* HWY_RESTRICT in, int in_channels,
                          uint8_t* HWY_RESTRICT out, int64_t count) {
  const hn::ScalableTag<uint8_t> d;
  const auto step = static_cast<int64_t>(hn::Lanes(d));
  for (int64_t next = 0; next < count && count >= step; next += step) {
    const int64_t x = std::min(next, count - step);  // The last step overlaps.
    hn::Vec<decltype(d)> first;
    hn::Vec<decltype(d)> second;
    hn::Vec<decltype(d)> third;
    if (in_channels == 1) {
      first = second = third = hn::LoadU(d, in + x);
    } else {
      hn::LoadInterleaved3(d, in + 3 * x, first, second, third);
    }
    hn::StoreInterleaved3(third, second, first, d, out + 3 * x);
  }
  return count >= step ? count : 0;
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

using ByteTag = hn::ScalableTag<uint8_t>;
using Bytes = hn::Vec<ByteTag>;

// x86 shuffles by an index's low four bits, and gives zero if it is negative. So each half of a
// table is held as the differences between its rows of 16, which add up to the row that is wanted.
ByteTable row_differences(const ByteTable& table) {
  ByteTable differences;
  for (int i = 0; i < 256; ++i) {
    differences[i] = table[i] ^ (i % 128 < 16 ? 0 : table[i - 16]);
  }
  return differences;
}

HWY_INLINE Bytes look_up(const ByteTable& differences, Bytes keys) {
  const ByteTag d;
  Bytes index = hn::And(keys, hn::Set(d, 127));
  Bytes low = hn::Zero(d);
  Bytes high = hn::Zero(d);
  for (int row = 0; row < 128; row += 16, index = hn::Sub(index, hn::Set(d, 16))) {
    low = hn::Xor(low, hn::TableLookupBytesOr0(hn::LoadDup128(d, &differences[row]), index));
    high =
        hn::Xor(high, hn::TableLookupBytesOr0(hn::LoadDup128(d, &differences[128 + row]), index));
  }
  return hn::IfThenElse(hn::TestBit(keys, hn::Set(d, 128)), high, low);
}

// Returns how many pixels it did.
int64_t look_up_vectors(const uint8_t* HWY_RESTRICT in, uint8_t* HWY_RESTRICT out, int64_t count,
                        std::span<const ByteTable> tables) {
  const ByteTag d;
  constexpr int64_t kStep = hn::MaxLanes(d);
  if (tables.size() != 1 && tables.size() != 3) {
    return 0;
  }
  alignas(16) std::array<ByteTable, 3> differences;
  for (size_t c = 0; c < tables.size(); ++c) {
    differences[c] = row_differences(tables[c]);
  }
  const int64_t end = count / kStep * kStep;
  if (tables.size() == 1) {
    for (int64_t x = 0; x < end; x += kStep) {
      hn::StoreU(look_up(differences[0], hn::LoadU(d, in + x)), d, out + x);
    }
    return end;
  }
  for (int64_t x = 0; x < end; x += kStep) {
    Bytes keys[3];
    hn::LoadInterleaved3(d, in + 3 * x, keys[0], keys[1], keys[2]);
    hn::StoreInterleaved3(look_up(differences[0], keys[0]), look_up(differences[1], keys[1]),
                          look_up(differences[2], keys[2]), d, out + 3 * x);
  }
  return end;
}

#else

int64_t look_up_vectors(const uint8_t* /*in*/, uint8_t* /*out*/, int64_t /*count*/,
                        std::span<const ByteTable> /*tables*/) {
  return 0;
}

#endif

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(find_matrix_run);
HWY_EXPORT(look_up_vectors);
HWY_EXPORT(rearrange_vectors);

MatrixRun find_matrix_run(DType in, int in_channels, DType out, int out_channels) {
  return HWY_DYNAMIC_DISPATCH(find_matrix_run)(in, in_channels, out, out_channels);
}

void rearrange_channels(const uint8_t* in, int in_channels, uint8_t* out, int64_t count) {
  for (int64_t x = HWY_DYNAMIC_DISPATCH(rearrange_vectors)(in, in_channels, out, count); x < count;
       ++x) {
    for (int c = 0; c < 3; ++c) {
      out[3 * x + c] = in[x * in_channels + (2 - c) % in_channels];
    }
  }
}

void look_up_channels(const uint8_t* in, uint8_t* out, int64_t count,
                      std::span<const ByteTable> tables) {
  const int64_t done = HWY_DYNAMIC_DISPATCH(look_up_vectors)(in, out, count, tables);
  const int64_t channels = std::ssize(tables);
  for (int64_t c = 0; c < channels; ++c) {
#pragma GCC unroll 4
    for (int64_t x = done; x < count; ++x) {
      out[x * channels + c] = tables[c][in[x * channels + c]];
    }
  }
}

}  // namespace stoker::kernels
#endif
