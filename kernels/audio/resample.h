#pragma once

#include <cstdint>
#include <span>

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

/// Fills `out` with interleaved frames, the first at the time of the input's first. There is
/// silence before and after the input. `resampling` must be within the limit.
void resample(const Resampling& resampling, int64_t channels, std::span<const float> in,
              std::span<float> out);

}  // namespace stoker::kernels::audio
