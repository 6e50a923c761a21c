#include "solarize.h"

namespace example {
namespace {

constexpr int kThreads = 256;

/// Each block takes one tile of one sample, however ragged the batch is.
__global__ void solarize(const SolarizeTask* tasks, stoker::kernels::TileMap map) {
  const stoker::kernels::Tile tile = stoker::kernels::find_tile(map);
  const SolarizeTask task = tasks[tile.task];
  const int64_t index = int64_t{tile.index} * kThreads + threadIdx.x;
  if (index < task.size) {
    task.apply(index);
  }
}

}  // namespace

void run(stoker::GpuContext& gpu, std::span<const SolarizeTask> tasks) {
  std::vector<int64_t> tiles;
  for (const SolarizeTask& task : tasks) {
    tiles.push_back((task.size + kThreads - 1) / kThreads);
  }
  const stoker::kernels::TileMap map(gpu, tiles);
  stoker::kernels::launch(gpu, solarize, {map.tiles, kThreads}, gpu.upload(tasks), map);
}

}  // namespace example
