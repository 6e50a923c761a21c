#pragma once

#include <stoker/kernels/gpu/tile_map.h>

#include <type_traits>

namespace stoker::kernels {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kWholeWarp = 0xffffffffU;

/// Queues `kernel` on the context's stream, after whatever was staged for it.
template <class... Parameters>
void launch(GpuContext& gpu, void (*kernel)(Parameters...), const LaunchShape& shape,
            std::type_identity_t<Parameters>... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  gpu.launch(reinterpret_cast<const void*>(kernel), shape, pointers);
}

/// One block's share of a launch.
struct Tile {
  int32_t task;
  /// Counted within the task.
  uint32_t index;
};

/// This block's tile. Every thread of a warp must call it, and blocks must be whole warps.
__device__ inline Tile find_tile(const TileMap& map) {
  uint32_t tile = blockIdx.x;
  if (map.first_tiles == nullptr) {
    const uint32_t index = map.tiles_per_task.split(tile);
    return {static_cast<int32_t>(tile), index};
  }
  // The lanes probe 32 places at once, so a thousand tasks take two loads rather than ten.
  const auto lane = static_cast<int32_t>(threadIdx.x % kWarpSize);
  int32_t task = 0;
  uint32_t first = 0;
  for (int32_t candidates = map.tasks; candidates > 1;) {
    const int32_t step = (candidates + kWarpSize - 1) / kWarpSize;
    const uint32_t probed =
        lane * step < candidates ? __ldg(map.first_tiles + task + lane * step) : UINT32_MAX;
    const int32_t last = __popc(__ballot_sync(kWholeWarp, probed <= tile)) - 1;
    first = __shfl_sync(kWholeWarp, probed, last);
    task += last * step;
    candidates = min(step, candidates - last * step);
  }
  return {task, tile - first};
}

}  // namespace stoker::kernels
