#pragma once

#include <stoker/kernels/resample/axis_filter.h>

#include <optional>

namespace stoker::kernels {

/// How a plane's output is split between a GPU's blocks.
struct PlaneTiling {
  /// The rows whose columns a thread blends together, with one load of each weight.
  static constexpr int kBand = 8;
  /// Floats in shared memory for each row of a band. The tile's bands lie side by side.
  static constexpr int kLine = 1024;
  /// The elements of a row that a thread blends together.
  static constexpr int kChunk = 8;

  int32_t rows;
  int32_t columns;
  /// At least the input elements that one row of a tile reads.
  int32_t pitch;
};

/// Nothing if a tile's input would not fit in shared memory. `x` makes `columns` of the output from
/// `in_width` pixels.
std::optional<PlaneTiling> tile_plane(const AxisFilter& x, Run columns, int64_t in_width,
                                      int64_t out_height, int64_t channels);

}  // namespace stoker::kernels
