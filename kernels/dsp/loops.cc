#include <stoker/kernels/dsp/loops.h>

#include <stoker/kernels/dsp/window_energies.h>
#include <stoker/kernels/simd.h>

#include <cfloat>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/dsp/loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>
#include <stoker/kernels/dsp/tiles-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::dsp::HWY_NAMESPACE {
namespace {

void subtract_previous(const float* in, int64_t count, float coefficient, float* out) {
  const Tag tag;
  // Stores that straddle cache lines cost more than loads that do.
  const auto misplaced = static_cast<int64_t>(reinterpret_cast<uintptr_t>(out) / sizeof(float));
  const int64_t head = std::min(count, (kLanes - misplaced % kLanes) % kLanes);
  int64_t done = 0;
  for (; done < head; ++done) {
    out[done] = in[done] - coefficient * in[done - 1];
  }
  for (; done + kLanes <= count; done += kLanes) {
    const Vector previous = hn::Mul(hn::Set(tag, coefficient), hn::LoadU(tag, in + done - 1));
    hn::StoreU(hn::Sub(hn::LoadU(tag, in + done), previous), tag, out + done);
  }
  for (; done < count; ++done) {
    out[done] = in[done] - coefficient * in[done - 1];
  }
}

void total_squares(std::span<const float> in, double* totals) {
  const hn::ScalableTag<double> wide;
  const hn::Rebind<float, decltype(wide)> narrow;
  const auto lanes = static_cast<int64_t>(hn::Lanes(wide));
  double total = 0;
  *totals++ = total;
  for (; std::ssize(in) >= kEnergyBlock; in = in.subspan(kEnergyBlock)) {
    auto sums = hn::Zero(wide);
    for (int64_t index = 0; index < kEnergyBlock; index += lanes) {
      const auto values = hn::PromoteTo(wide, hn::LoadU(narrow, in.data() + index));
      sums = hn::MulAdd(values, values, sums);
    }
    total += hn::GetLane(hn::SumOfLanes(wide, sums));
    *totals++ = total;
  }
  for (const double value : in) {
    total += value * value;
    *totals = total;
  }
}

float largest_or_zero(std::span<const float> in) {
  constexpr int64_t kChains = 4;
  const Tag tag;
  Vector largest[kChains] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
  for (; std::ssize(in) >= kChains * kLanes; in = in.subspan(kChains * kLanes)) {
    for (int64_t chain = 0; chain < kChains; ++chain) {
      const Vector values = hn::LoadU(tag, in.data() + chain * kLanes);
      largest[chain] = hn::IfThenElse(hn::Gt(values, largest[chain]), values, largest[chain]);
    }
  }
  const Vector all = hn::Max(hn::Max(largest[0], largest[1]), hn::Max(largest[2], largest[3]));
  float result = hn::GetLane(hn::MaxOfLanes(tag, all));
  for (const float value : in) {
    result = value > result ? value : result;
  }
  return result;
}

void vectors_to_decibels(const float* in, int64_t count, const DecibelScale scale, float reference,
                         float* out) {
  const Tag tag;
  for (int64_t done = 0; done < count; done += kLanes) {
    const Vector ratios = hn::Div(hn::LoadU(tag, in + done), hn::Set(tag, reference));
    const auto is_above = hn::Gt(ratios, hn::Set(tag, scale.least_ratio));
    const Vector finite = hn::Log(tag, hn::IfThenElse(is_above, ratios, hn::Set(tag, 1)));
    const Vector logs = hn::IfThenElse(hn::Gt(ratios, hn::Set(tag, FLT_MAX)), ratios, finite);
    const Vector decibels = hn::Mul(logs, hn::Set(tag, scale.slope));
    hn::StoreU(hn::IfThenElse(is_above, decibels, hn::Set(tag, scale.cutoff)), tag, out + done);
  }
}

void to_decibels(std::span<const float> in, const DecibelScale& scale, float reference,
                 float* out) {
  const int64_t rest = std::ssize(in) % kLanes;
  const int64_t whole = std::ssize(in) - rest;
  vectors_to_decibels(in.data(), whole, scale, reference, out);
  float last[kLanes] = {};
  std::copy_n(in.data() + whole, rest, last);
  vectors_to_decibels(last, kLanes, scale, reference, last);
  std::copy_n(last, rest, out + whole);
}

/// One band's result for `kVectors` vectors of adjacent signals, from their first elements in it.
template <int64_t kVectors>
HWY_INLINE void weigh(std::span<const float> weights, const float* in, int64_t pitch, float* out) {
  const Tag tag;
  Vector sums[kVectors];
  for (Vector& sum : sums) {
    sum = hn::Zero(tag);
  }
  for (int64_t row = 0; row < std::ssize(weights); ++row) {
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      sums[vector] = hn::MulAdd(hn::LoadU(tag, in + row * pitch + vector * kLanes),
                                hn::Set(tag, weights[row]), sums[vector]);
    }
  }
  for (int64_t vector = 0; vector < kVectors; ++vector) {
    hn::StoreU(sums[vector], tag, out + vector * kLanes);
  }
}

/// For at least `kLanes` adjacent signals. It goes along whole rows, which can be prefetched.
void multiply_adjacent(const BandedMatrix& matrix, const Signals<const float> in,
                       const Signals<float> out) {
  for (int64_t row = 0; row < std::ssize(matrix.bands); ++row) {
    const BandedMatrix::Band band = matrix.bands[row];
    const auto weights = std::span(matrix.weights).subspan(band.first_weight, band.count);
    const float* const from = in.data + (band.count > 0 ? band.first_column : 0) * in.element_step;
    float* const to = out.data + row * out.element_step;
    int64_t done = 0;
    for (; done + 4 * kLanes <= in.count; done += 4 * kLanes) {
      weigh<4>(weights, from + done, in.element_step, to + done);
    }
    for (; done < in.count; done += kLanes) {
      const int64_t first = std::min(done, in.count - kLanes);
      weigh<1>(weights, from + first, in.element_step, to + first);
    }
  }
}

void multiply(Scratchpad& scratchpad, const BandedMatrix& matrix, const Signals<const float>& in,
              int64_t length, const Signals<float>& out) {
  if (in.signal_step == 1 && out.signal_step == 1 && in.count >= kLanes) {
    multiply_adjacent(matrix, in, out);
    return;
  }
  const int64_t rows = std::ssize(matrix.bands);
  float* const from = scratchpad.allocate<float>(length * kLanes).data();
  float* const to = scratchpad.allocate<float>(rows * kLanes).data();
  const int64_t count = std::min(kLanes, in.count);
  for (int64_t done = 0; done < in.count; done += kLanes) {
    const int64_t first = std::min(done, in.count - count);
    load_tile(in.part(first, count), length, from);
    multiply_adjacent(matrix, {from, kLanes, 1, kLanes}, {to, kLanes, 1, kLanes});
    store_tile(to, rows, out.part(first, count));
  }
}

}  // namespace
}  // namespace stoker::kernels::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::dsp {

HWY_EXPORT(subtract_previous);
HWY_EXPORT(total_squares);
HWY_EXPORT(largest_or_zero);
HWY_EXPORT(to_decibels);
HWY_EXPORT(multiply);

void subtract_previous(const float* in, int64_t count, float coefficient, float* out) {
  HWY_DYNAMIC_DISPATCH(subtract_previous)(in, count, coefficient, out);
}

void total_squares(std::span<const float> in, double* totals) {
  HWY_DYNAMIC_DISPATCH(total_squares)(in, totals);
}

float largest_or_zero(std::span<const float> in) {
  return HWY_DYNAMIC_DISPATCH(largest_or_zero)(in);
}

void to_decibels(std::span<const float> in, const DecibelScale& scale, float reference,
                 float* out) {
  HWY_DYNAMIC_DISPATCH(to_decibels)(in, scale, reference, out);
}

void multiply(Scratchpad& scratchpad, const BandedMatrix& matrix, const Signals<const float>& in,
              int64_t length, const Signals<float>& out) {
  HWY_DYNAMIC_DISPATCH(multiply)(scratchpad, matrix, in, length, out);
}

}  // namespace stoker::kernels::dsp
#endif
