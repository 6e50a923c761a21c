#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels::audio {

/// The most by which a rate may be multiplied or divided.
inline constexpr double kMaxRateRatio = 4096;

/// A change of sample rate. The rates may be in any one unit.
struct Resampling {
  double in_rate;
  double out_rate;
  /// From 0 to 100: how close to the lower Nyquist frequency the signal is kept. What lies above it
  /// is removed at any quality.
  double quality;

  bool is_within_limit() const {
    return in_rate > 0 && out_rate <= in_rate * kMaxRateRatio &&
           in_rate <= out_rate * kMaxRateRatio;
  }

  /// How many frames `frames` become, rounded up.
  int64_t length(int64_t frames) const;
};

/// The share of the lower Nyquist frequency that is kept at `quality`.
double passband_end(double quality);

/// Fills `out` with interleaved frames, the first at the time of the input's first. There is
/// silence before and after the input. `resampling` must be within the limit.
void resample(const Resampling& resampling, int64_t channels, std::span<const float> in,
              std::span<float> out);

/// The same between any dtypes, whose full scales are as in `amplitude.h`. The shapes are (frames,)
/// or (frames, channels).
struct ResamplingTask {
  ConstTensorView in;
  Resampling resampling;
  TensorView out;

  int64_t channels() const { return in.shape.rank() == 2 ? in.shape[1] : 1; }
};

void run(CpuContext& cpu, const ResamplingTask& task);
/// With a filter of its own, which differs from the CPU's between the passband and the Nyquist
/// frequency. The tasks share their quality and their dtypes.
void run(GpuContext& gpu, std::span<const ResamplingTask> tasks);

}  // namespace stoker::kernels::audio
