#include <stoker/kernels/convert/wide_runs.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/convert/wide_runs.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The compiler vectorizes the plain loops here for each target.

/// `Out` is unsigned, and stands for every dtype of its size.
template <class In, class Out>
HWY_NOINLINE void clamp_run(const In* HWY_RESTRICT in, In least, In most, void* out,
                            int64_t count) {
  Out* HWY_RESTRICT to = static_cast<Out*>(out);
  for (int64_t index = 0; index < count; ++index) {
    const In raised = in[index] < least ? least : in[index];
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
    to[index] = static_cast<Out>(raised > most ? most : raised);
  }
}

template <class In>
void clamp_run(const In* in, In least, In most, void* out, int64_t out_size, int64_t count) {
  switch (out_size) {
    case 1:
      return clamp_run<In, uint8_t>(in, least, most, out, count);
    case 2:
      return clamp_run<In, uint16_t>(in, least, most, out, count);
    case 4:
      return clamp_run<In, uint32_t>(in, least, most, out, count);
    default:
      return clamp_run<In, uint64_t>(in, least, most, out, count);
  }
}

template <class In>
HWY_NOINLINE void nonzero_run(const In* HWY_RESTRICT in, void* out, int64_t count) {
  auto* HWY_RESTRICT to = static_cast<uint8_t*>(out);
  for (int64_t index = 0; index < count; ++index) {
    to[index] = in[index] != 0 ? 1 : 0;
  }
}

void convert_integers(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count) {
  const int64_t out_size = size_of(out_dtype);
  const bool is_signed = is_integer(out_dtype) && !is_unsigned_integer(out_dtype);
  // A user's bool may be any byte, and is 1 unless that is zero.
  const bool from_bool = in_dtype == DType::Bool;
  const uint64_t most = from_bool ? 1 : UINT64_MAX >> (64 - 8 * out_size + (is_signed ? 1 : 0));
  const int64_t least = is_signed ? -static_cast<int64_t>(most) - 1 : 0;
  visit_dtype(from_bool ? DType::UInt8 : in_dtype, [&]<class In>() {
    if constexpr (is_integer(dtype_of<In>)) {
      if (out_dtype == DType::Bool) {
        nonzero_run(static_cast<const std::make_unsigned_t<In>*>(in), out, count);
      } else {
        clamp_run(static_cast<const In*>(in), convert<In>(least), convert<In>(most), out, out_size,
                  count);
      }
    }
  });
}

template <class In>
HWY_NOINLINE void widen_run(const In* HWY_RESTRICT in, double* HWY_RESTRICT out, int64_t count) {
  for (int64_t index = 0; index < count; ++index) {
    if constexpr (sizeof(In) == 4) {
      out[index] = static_cast<double>(in[index]);
    } else {
      // Only AVX-512 and NEON convert 64-bit integers. Here each half is put in the mantissa of a
      // power of two, which is subtracted exactly, so the one addition rounds as a conversion does.
      constexpr uint64_t kSign = std::is_signed_v<In> ? uint64_t{1} << 63 : 0;
      constexpr double kOffset = 0x1p84 + 0x1p52 + static_cast<double>(kSign);
      const uint64_t bits = static_cast<uint64_t>(in[index]) ^ kSign;
      const auto high = std::bit_cast<double>((bits >> 32) | std::bit_cast<uint64_t>(0x1p84));
      const auto low = std::bit_cast<double>((bits & UINT32_MAX) | std::bit_cast<uint64_t>(0x1p52));
      out[index] = (high - kOffset) + low;
    }
  }
}

void integers_to_double(const void* in, DType in_dtype, double* out, int64_t count) {
  visit_dtype(in_dtype, [&]<class In>() {
    if constexpr (std::integral<In> && sizeof(In) >= 4) {
      widen_run(static_cast<const In*>(in), out, count);
    }
  });
}

/// Rounds and saturates to `Out`, a 64-bit integer, a half at a time.
template <class Out>
HWY_NOINLINE void round_run(const double* HWY_RESTRICT in, Out* HWY_RESTRICT out, int64_t count) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<Out, decltype(d)> di;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto least = hn::Set(d, static_cast<double>(std::numeric_limits<Out>::min()));
  const auto beyond = hn::Set(d, static_cast<double>(std::numeric_limits<Out>::max()));
  // Adding this leaves a whole number of up to 32 bits in the low bits, in two's complement.
  const auto shifter = hn::Set(d, 0x1.8p52);
  int64_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    auto values = hn::LoadU(d, in + done);
    values = hn::Max(hn::IfThenElseZero(hn::Eq(values, values), values), least);
    // Just under a half, or the largest double below 0.5 would round up in the addition.
    const auto nudge = hn::CopySignToAbs(hn::Set(d, 0x1.fffffffffffffp-2), values);
    const auto whole = hn::Trunc(hn::Add(values, nudge));
    const auto high = hn::Floor(hn::Mul(whole, hn::Set(d, 0x1p-32)));
    const auto low = hn::Sub(whole, hn::Mul(high, hn::Set(d, 0x1p32)));
    const auto bits =
        hn::Or(hn::ShiftLeft<32>(hn::BitCast(di, hn::Add(high, shifter))),
               hn::And(hn::BitCast(di, hn::Add(low, shifter)), hn::Set(di, UINT32_MAX)));
    const auto is_beyond = hn::RebindMask(di, hn::Ge(whole, beyond));
    hn::StoreU(hn::IfThenElse(is_beyond, hn::Set(di, std::numeric_limits<Out>::max()), bits), di,
               out + done);
  }
  for (; done < count; ++done) {
    out[done] = convert<Out>(in[done]);
  }
}

/// Rounds to odd at 14 bits, so that rounding again to either half type is as good as doing it
/// once.
HWY_NOINLINE void shorten_run(const double* HWY_RESTRICT in, float* HWY_RESTRICT out,
                              int64_t count) {
  constexpr uint64_t kDropped = (uint64_t{1} << 39) - 1;
  for (int64_t index = 0; index < count; ++index) {
    const auto bits = std::bit_cast<uint64_t>(in[index]);
    const uint64_t odd = (bits | ((bits & kDropped) + kDropped)) & ~kDropped;
    out[index] = static_cast<float>(std::bit_cast<double>(odd));
  }
}

void from_double(const double* in, void* out, DType out_dtype, int64_t count) {
  if (out_dtype == DType::Bool) {
    nonzero_run(in, out, count);
  } else if (out_dtype == DType::Int64) {
    round_run(in, static_cast<int64_t*>(out), count);
  } else if (out_dtype == DType::UInt64) {
    round_run(in, static_cast<uint64_t*>(out), count);
  } else if (is_integer(out_dtype)) {
    alignas(64) int64_t tile[kTileElements];
    round_run(in, tile, count);
    convert_integers(tile, DType::Int64, out, out_dtype, count);
  } else {
    alignas(64) float tile[kTileElements];
    shorten_run(in, tile, count);
    kernels::from_float(tile, out, out_dtype, count);
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(convert_integers);
HWY_EXPORT(integers_to_double);
HWY_EXPORT(from_double);

void convert_integers(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count) {
  HWY_DYNAMIC_DISPATCH(convert_integers)(in, in_dtype, out, out_dtype, count);
}

void integers_to_double(const void* in, DType in_dtype, double* out, int64_t count) {
  HWY_DYNAMIC_DISPATCH(integers_to_double)(in, in_dtype, out, count);
}

void from_double(const double* in, void* out, DType out_dtype, int64_t count) {
  HWY_DYNAMIC_DISPATCH(from_double)(in, out, out_dtype, count);
}

}  // namespace stoker::kernels
#endif
