#pragma once

#include <stoker/core/dtype.h>

#include <span>

namespace stoker::kernels {

/// One column of a filter: the first output's topmost source, and a weight for each row from there.
struct FilterTap {
  const float* source;
  const float* weights;
};

/// The inner loop of every filter. It adds the taps in order, each from the top, with fused
/// multiply-adds, where the processor has them, as the GPU's kernels do.
struct WeightedSum {
  /// So many rows are computed together, and share what they load.
  static constexpr int kBlockRows = 4;

  std::span<const FilterTap> taps;
  /// The number of weights in each tap.
  int64_t height;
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
