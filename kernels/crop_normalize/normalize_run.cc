#include <stoker/kernels/crop_normalize/normalize_run.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/crop_normalize/normalize_run.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/convert/float_lanes-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using float_lanes::Floats;
using float_lanes::FloatTag;

constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(FloatTag()));
constexpr int64_t kCacheLine = 64;
static_assert(kLanes <= RunNormalization::kOverhang);

// Normalizes one vector after another, starting at element `first` of the run, when each vector
// holds whole pixels and so takes the same coefficients.
class UniformNormalizer {
 public:
  UniformNormalizer(const RunNormalization& how, int64_t first)
      : mean_(load(how, how.mean, first)),
        factor_(load(how, how.factor, first)),
        offset_(load(how, how.offset, first)) {}

  Floats next(Floats values) const {
    return hn::Add(hn::Mul(hn::Sub(values, mean_), factor_), offset_);
  }

 private:
  static Floats load(const RunNormalization& how, const float* values, int64_t first) {
    const FloatTag d;
    return how.channels == 1 ? hn::Set(d, *values) : hn::LoadU(d, values + first % kLanes);
  }

  Floats mean_;
  Floats factor_;
  Floats offset_;
};

// The same for any number of channels.
class PeriodicNormalizer {
 public:
  PeriodicNormalizer(const RunNormalization& how, int64_t first)
      : how_(how), phase_(first == 0 ? 0 : first % how.period) {}

  Floats next(Floats values) {
    const FloatTag d;
    values = hn::Sub(values, hn::LoadU(d, how_.mean + phase_));
    values = hn::Mul(values, hn::LoadU(d, how_.factor + phase_));
    values = hn::Add(values, hn::LoadU(d, how_.offset + phase_));
    phase_ += phase_ + kLanes < how_.period ? kLanes : kLanes - how_.period;
    return values;
  }

 private:
  RunNormalization how_;  // A copy, which the compiler knows that no store changes.
  int64_t phase_;
};

template <class Normalizer, class In, class Out>
HWY_NOINLINE void write_cached(const RunNormalization& how, int64_t first, const In* in, Out* out,
                               int64_t count) {
  if (count < kLanes) {
    In in_lanes[kLanes] = {};
    Out out_lanes[kLanes];
    std::copy_n(in, count, in_lanes);
    float_lanes::store(Normalizer(how, first).next(float_lanes::load(in_lanes)), out_lanes);
    std::copy_n(out_lanes, count, out);
    return;
  }
  const int64_t last = count - kLanes;
  Normalizer normalizer(how, first);
#pragma GCC unroll 2
  for (int64_t i = 0; i <= last; i += kLanes) {
    float_lanes::store(normalizer.next(float_lanes::load(in + i)), out + i);
  }
  if (count % kLanes != 0) {
    float_lanes::store(Normalizer(how, first + last).next(float_lanes::load(in + last)),
                       out + last);
  }
}

template <class Normalizer, class In, class Out>
void write_run(const RunNormalization& how, int64_t first, const void* in_bytes, void* out_bytes,
               int64_t count) {
  const auto* in = static_cast<const In*>(in_bytes);
  auto* out = static_cast<Out*>(out_bytes);
  int64_t done = 0;
  // Only whole cache lines go past the caches, and there is no such store of under 16 bytes.
  if constexpr (kLanes * sizeof(Out) >= 16) {
    constexpr int64_t kPerLine = kCacheLine / sizeof(Out);
    if (how.bypass_cache && count >= 8 * kPerLine) {
      done = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(out) % kCacheLine / sizeof(Out));
      if (done > 0) {
        write_cached<Normalizer>(how, first, in, out, done);
      }
      Normalizer normalizer(how, first + done);
      for (; done + kPerLine <= count; done += kPerLine) {
#pragma GCC unroll 4
        for (int64_t lane = 0; lane < kPerLine; lane += kLanes) {
          const Floats values = normalizer.next(float_lanes::load(in + done + lane));
          hn::Stream(float_lanes::narrow<Out>(values), float_lanes::LaneTag<Out>(),
                     reinterpret_cast<float_lanes::Lane<Out>*>(out + done + lane));
        }
      }
    }
  }
  if (done < count) {
    write_cached<Normalizer>(how, first + done, in + done, out + done, count - done);
  }
}

template <class In, class Out>
auto choose_writer(const RunNormalization& how) {
  const bool is_uniform = how.channels <= kLanes && (how.channels & (how.channels - 1)) == 0;
  return is_uniform ? write_run<UniformNormalizer, In, Out>
                    : write_run<PeriodicNormalizer, In, Out>;
}

template <class In>
auto choose_writer(const RunNormalization& how) {
  return how.out_dtype == DType::Float16 ? choose_writer<In, Float16>(how)
                                         : choose_writer<In, float>(how);
}

// The common dtypes are converted in registers, and the others through a tile of floats.
void normalize_run(const RunNormalization& how, const std::byte* in, std::byte* out,
                   int64_t count) {
  const bool reads_directly = how.in_dtype == DType::UInt8 || how.in_dtype == DType::Float32;
  const bool writes_directly = how.out_dtype == DType::Float16 || how.out_dtype == DType::Float32;
  const auto write =
      how.in_dtype == DType::UInt8 ? choose_writer<uint8_t>(how) : choose_writer<float>(how);
  if (reads_directly && writes_directly) {
    write(how, 0, in, out, count);
    return;
  }

  constexpr int64_t kTileElements = 1024;
  alignas(kCacheLine) float widened[kTileElements];
  alignas(kCacheLine) float normalized[kTileElements];
  RunNormalization tile_how = how;
  tile_how.bypass_cache = how.bypass_cache && writes_directly;
  for (int64_t first = 0; first < count; first += kTileElements) {
    const int64_t length = std::min(kTileElements, count - first);
    const void* from = in + first * size_of(how.in_dtype);
    void* to = out + first * size_of(how.out_dtype);
    if (!reads_directly) {
      kernels::to_float(from, how.in_dtype, widened, length);
      from = widened;
    }
    write(tile_how, first, from, writes_directly ? to : normalized, length);
    if (!writes_directly) {
      kernels::from_float(normalized, to, how.out_dtype, length);
    }
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(normalize_run);

void normalize_run(const RunNormalization& how, const std::byte* in, std::byte* out,
                   int64_t count) {
  HWY_DYNAMIC_DISPATCH(normalize_run)(how, in, out, count);
}

void finish_bypassing_cache() { hwy::FlushStream(); }

}  // namespace stoker::kernels
#endif
