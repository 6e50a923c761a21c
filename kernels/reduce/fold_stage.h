#pragma once

#include <stoker/kernels/gpu/tile_map.h>
#include <stoker/kernels/reduce/fold_loops.h>
#include <stoker/kernels/reduce/segments.h>

// One stage of a reduction on a GPU folds the rows of segments. See `gpu_fold.h` for the whole.

namespace stoker::kernels {

inline constexpr int kFoldThreads = 128;
inline constexpr int kFoldPacketBytes = 16;
/// How many packets a thread asks for before it waits for the first.
inline constexpr int kFoldPacketsInFlight = 4;
/// The most rows in a part. Then 32 bits hold a column's sum of squared bytes.
inline constexpr int64_t kMostPartRows = 65536;

/// How a block's threads share segments of one shape. The order in which elements are added up
/// follows from this alone.
///
/// A segment is cut into parts of rows and strips of columns. One part of one strip is a unit, and
/// a block takes `teams` units at a time. Each has `height` lines of `width` threads, and each
/// thread reads a packet from every `height`th line, so that it keeps seeing the same columns.
/// Segments too small for that are instead copied to shared memory, and each is one unit.
struct FoldGeometry {
  FoldGeometry() = default;
  FoldGeometry(int64_t row_count, int64_t column_count, int64_t element_bytes);

  constexpr bool is_copied() const { return width == 0; }

  uint32_t rows = 0;
  uint32_t columns = 0;
  uint32_t part_rows = 0;
  FastDivisor parts;
  FastDivisor strips;
  FastDivisor strip_columns;
  uint16_t teams = 0;
  uint16_t height = 0;
  uint8_t width = 0;
  /// Narrow rows are joined into lines that are whole packets. This is log2 of their number.
  uint8_t joined_rows_log2 = 0;
  /// Log2 of the lanes that put together the total of one column of one unit.
  uint8_t lanes_log2 = 0;
};

/// Segments that lie back to back. Their totals have the shape (segments, parts, columns).
struct FoldStage {
  static constexpr int64_t kPartial = -1;

  /// In bytes, from `FoldLaunch::in`, and from its `partials` or `results.data`.
  int64_t in = 0;
  int64_t out = 0;
  /// Where its centers start.
  int64_t first_group = 0;
  /// The elements behind each result, or `kPartial` if a later stage is to fold the totals.
  int64_t group_size = kPartial;
  const OuterAxis* outer_axes = nullptr;
  uint32_t segments = 0;
  uint32_t tile_units = 0;
  FoldGeometry geometry;

  constexpr uint32_t units() const {
    return segments * geometry.parts.divisor() * geometry.strips.divisor();
  }
};

/// Sets the `tile_units` of a launch's stages. That has no bearing on their results.
TileMap split_into_tiles(GpuContext& gpu, std::span<FoldStage> stages, int64_t element_bytes);

/// What becomes of a group's total. Minima and maxima are stored as they are, in the input's dtype.
struct FoldResults {
  enum class Form : uint8_t {
    Total,             ///< Converted, and without its fraction if `dtype` is an integer.
    Wrapped,           ///< The low bits of a whole number.
    Quotient,          ///< As `Total`, once divided by (elements - ddof), or by 0 if that is more.
    Root,              ///< The square root of the quotient.
    InverseDeviation,  ///< scale / sqrt(variance + epsilon), as `NormalizeTask` defines them.
    Correction,        ///< A finite quotient is added to the result of more than `exact_size`.
  };

  std::byte* data = nullptr;
  DType dtype = DType::Float64;
  Form form = Form::Total;
  double ddof = 0;
  double epsilon = 0;
  double scale = 1;
  int64_t exact_size = 0;
};

/// What the stages of one launch share.
struct FoldLaunch {
  Fold fold;
  DType dtype;
  const std::byte* in;
  /// Null stands for zeros.
  const double* centers;
  /// Of float64 for sums, uint64 for wrapping ones, and otherwise of `dtype`.
  std::byte* partials;
  FoldResults results;
};

/// `stages` is on the device. `Fold::WrappingSum` and `Deviations` need elements of 4 or 8 bytes.
void launch_fold(GpuContext& gpu, const FoldStage* stages, const TileMap& tiles,
                 const FoldLaunch& how);

}  // namespace stoker::kernels
