#pragma once

#include <stoker/kernels/gpu/context.h>
#include <stoker/kernels/gpu/fast_divisor.h>

namespace stoker::kernels {

/// Gives each block of a launch one tile of one task. With tiles of about equal cost, that splits
/// the work evenly however ragged the batch is. A kernel reads it with `find_tile`.
struct TileMap {
  /// Stages what it needs. `counts` has the number of tiles in each task, which may be zero.
  TileMap(GpuContext& gpu, std::span<const int64_t> counts);

  /// The blocks to launch.
  int64_t tiles = 0;
  int32_t tasks = 0;
  /// The first tile of each task, on the device. Null if all have `tiles_per_task`.
  const uint32_t* first_tiles = nullptr;
  FastDivisor tiles_per_task;
};

/// Throws `ArgumentError` unless a sample of `shape` has fewer than 2^31 elements. Kernels rely on
/// that for their indices, though not for their offsets in bytes.
void check_gpu_sample_size(const Shape& shape);

}  // namespace stoker::kernels
