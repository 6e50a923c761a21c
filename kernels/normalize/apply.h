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

/// Writes (element - mean) * factor + shift to `out`, which has the shape of `in`. This is computed
/// in float32 if that holds both dtypes and the statistics, without losing the low bits of a mean.
/// Otherwise it is computed in float64.
void apply_normalization(CpuContext& cpu, const GroupNormalization& how, const ConstTensorView& in,
                         const TensorView& out);

}  // namespace stoker::kernels
