#pragma once

#include <stoker/kernels/context.h>

#include <span>

namespace stoker::kernels::dsp {

/// A ratio becomes `multiplier * log10(ratio)`, or `cutoff` unless it is above `least_ratio`.
struct DecibelScale {
  /// `factor` is the multiplier, which is not zero.
  DecibelScale(double factor, double cutoff_db);

  /// For the natural logarithm.
  float slope;
  float cutoff;
  /// At least the smallest positive float, which may raise `cutoff`.
  float least_ratio;
};

struct DecibelsTask {
  std::span<const float> in;
  DecibelScale scale;
  /// What elements are divided by. With 0 it is the largest, or 1 if none is positive.
  float reference;
  float* out;
};

void run(CpuContext& cpu, const DecibelsTask& task);
/// The tasks share their scale.
void run(GpuContext& gpu, std::span<const DecibelsTask> tasks);

}  // namespace stoker::kernels::dsp
