#pragma once

#include <stoker/core/dtype.h>

#include <cstddef>
#include <cstdint>

namespace stoker::kernels {

/// A fixed-point weight of one. That leaves room for the overshoot of cubic and Lanczos filters.
inline constexpr int kFixedPointOne = 1 << 14;

/// The vector loops of resampling, for one pair of element types on this processor.
///
/// Between input and output, values and weights have a working type: int16 for fixed point, and
/// otherwise float. Summing neighbouring rows suits vectors, and summing neighbouring pixels does
/// not. So a strip of `lanes` rows is transposed, which makes each of its columns one vector.
struct ResamplePasses {
  int64_t lanes;
  int64_t value_bytes;

  /// Sums `length` elements of `taps` input rows, `stride` bytes apart, into one row of values.
  void (*blend_rows)(const std::byte* in, int64_t stride, const std::byte* weights, int64_t taps,
                     int64_t length, std::byte* row);

  /// Turns `lanes` rows, `pitch` values apart, into `length` columns, rounded up to `lanes`.
  void (*rows_to_columns)(const std::byte* rows, int64_t pitch, int64_t length, std::byte* columns);

  /// Makes `channels` columns for each of `pixels`. Pixel i sums `taps` pixels of `columns`, from
  /// pixel `first[i] - origin` on.
  void (*blend_columns)(const std::byte* columns, const int64_t* first, int64_t origin,
                        const std::byte* weights, int64_t taps, int64_t pixels, int64_t channels,
                        std::byte* blended);

  /// The inverse of `rows_to_columns`, into rows that suit `store_row`. May overwrite `columns`.
  void (*columns_to_rows)(std::byte* columns, int64_t length, std::byte* rows, int64_t pitch);

  /// Writes `length` output elements. A row of floats may also come straight from `blend_rows`.
  void (*store_row)(const std::byte* row, int64_t length, std::byte* out);
};

/// `in` and `out` are each uint8, int16, uint16 or float32, and both uint8 with `fixed_point`.
ResamplePasses resample_passes(DType in, DType out, bool fixed_point);

}  // namespace stoker::kernels
