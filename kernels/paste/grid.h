#pragma once

#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// Where in its tile a pixel lies along one of a grid's two directions, in fixed point. That wraps
/// around exactly, and gives both devices the same mask.
struct GridPhase {
  static constexpr uint64_t kTile = uint64_t{1} << 63;

  /// The arguments are finite, and measured in tiles.
  static GridPhase of(double at_origin, double per_column, double per_row);

  constexpr uint64_t at(uint64_t y, uint64_t x) const {
    return (origin + y * down + x * across) % kTile;
  }

  uint64_t origin;
  uint64_t across;
  uint64_t down;
};

/// Zeroes the pixels of `count` dense images at which both phases are below `square`.
struct ZeroGridTask {
  std::byte* data;
  int64_t count, height, width, pixel_bytes;
  GridPhase first, second;
  /// At most `GridPhase::kTile`.
  uint64_t square;
};

void run(CpuContext& cpu, const ZeroGridTask& task);
void run(GpuContext& gpu, std::span<const ZeroGridTask> tasks);

}  // namespace stoker::kernels
