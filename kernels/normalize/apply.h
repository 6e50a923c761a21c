#pragma once

#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// What to do to the elements of each group. See `reduce_plan.h` for `kept`.
struct GroupNormalization {
  Shape kept;
  std::span<const double> means;
  std::span<const double> factors;
  double shift = 0;
  /// Write the output past the caches, which is faster if it will not be read soon.
  bool bypass_cache = false;
};

/// Whether float32 neither overflows on the way to a result nor loses the factor's bits.
constexpr bool suits_float(double mean, double factor, double shift) {
  constexpr double kLimit = 1e30;
  const auto is_large = [](double value) { return value > kLimit || value < -kLimit; };
  const bool is_tiny = factor != 0 && factor < 1 / kLimit && factor > -1 / kLimit;
  return !is_large(mean) && !is_large(factor) && !is_large(shift) && !is_tiny;
}

/// Writes (element - mean) * factor + shift to `out`, which has the shape of `in`. This is computed
/// in float32 if that holds both dtypes and the statistics, without losing the low bits of a mean.
/// Otherwise it is computed in float64.
void apply_normalization(CpuContext& cpu, const GroupNormalization& how, const ConstTensorView& in,
                         const TensorView& out);

}  // namespace stoker::kernels
