#pragma once

#include <stoker/core/dtype.h>

#include <span>

namespace stoker::kernels {

/// One term of a weighted sum: where its first row starts, and its factor.
struct FilterTap {
  const float* source;
  float weight;
};

/// The inner loop of every filter. It adds the taps in order with fused multiply-adds, where the
/// processor has them, as the GPU's kernels do.
struct WeightedSum {
  std::span<const FilterTap> taps;
  /// The floats from one row of a tap's source to the next.
  int64_t source_pitch;
  int64_t rows;
  int64_t columns;
  /// Overlaps no source.
  void* out;
  int64_t out_pitch;
  DType out_dtype = DType::Float32;
  /// For an integer `out_dtype`. Otherwise ties round away from zero.
  bool rounds_to_even = false;
};

void compute(const WeightedSum& sum);

}  // namespace stoker::kernels
