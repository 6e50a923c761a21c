#pragma once

#include <stoker/core/dtype.h>

#include <cstddef>

namespace stoker::kernels {

/// What is gathered from the elements of a group.
enum class Fold {
  Sum,                ///< In float64.
  WrappingSum,        ///< Of integers, modulo 2^64.
  Deviations,         ///< The sum of element - center, in float64.
  SquaredDeviations,  ///< The sum of (element - center)^2, in float64.
  Min,                ///< NaN if any element is.
  Max,
};

/// The vector loops of one fold for one dtype.
struct FoldLoops {
  /// Folds `rows` by `width` elements into `totals`. `stride` is in elements, and `centers`, if the
  /// fold uses them, has one value for each total.
  using Loop = void (*)(const std::byte* in, int64_t rows, int64_t stride, int64_t width,
                        const double* centers, std::byte* totals);

  /// What the loops read. Other input is converted to it first.
  DType in_dtype;
  DType total_dtype;
  /// With one total for each row.
  Loop runs;
  /// With one total for each column.
  Loop columns;
  /// Sets totals to those of no elements.
  void (*clear)(std::byte* totals, int64_t count);
  /// Folds `partials[i]` into `totals[groups[i]]`, or into `totals[i]` if `groups` is null.
  void (*merge)(const std::byte* partials, const int32_t* groups, int64_t count, std::byte* totals);
};

/// The loops for this processor that suit input of `dtype`.
FoldLoops fold_loops(Fold fold, DType dtype);

}  // namespace stoker::kernels
