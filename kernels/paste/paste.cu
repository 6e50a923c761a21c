#include <stoker/core/rounding.h>
#include <stoker/kernels/paste/fill_noise.h>
#include <stoker/kernels/paste/grid.h>

#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;
constexpr uint32_t kRounds = 4;
constexpr int64_t kTileItems = kThreads * kRounds;

__global__ void __launch_bounds__(kThreads)
    fill_with_noise(const FillNoiseTask* tasks, TileMap map, const float* quantiles) {
  const Tile tile = find_tile(map);
  const FillNoiseTask& task = tasks[tile.task];
  for (uint32_t round = 0; round < kRounds; ++round) {
    const uint32_t index = (tile.index * kRounds + round) * kThreads + threadIdx.x;
    if (index < task.count) {
      task.words[index] = task.word(index, quantiles);
    }
  }
}

struct Grid {
  ZeroGridTask task;
  uint32_t pixels;
  FastDivisor width, height;
};

__global__ void __launch_bounds__(kThreads) zero_grid(const Grid* grids, TileMap map) {
  const Tile tile = find_tile(map);
  const Grid grid = grids[tile.task];
  const ZeroGridTask& task = grid.task;
  for (uint32_t round = 0; round < kRounds; ++round) {
    const uint32_t pixel = (tile.index * kRounds + round) * kThreads + threadIdx.x;
    if (pixel >= grid.pixels) {
      return;
    }
    uint32_t rest = pixel;
    const uint32_t x = grid.width.split(rest);
    const uint32_t y = grid.height.split(rest);
    if (task.first.at(y, x) < task.square && task.second.at(y, x) < task.square) {
      for (int64_t byte = 0; byte < task.pixel_bytes; ++byte) {
        task.data[pixel * task.pixel_bytes + byte] = std::byte{0};
      }
    }
  }
}

}  // namespace

void run(GpuContext& gpu, std::span<const FillNoiseTask> tasks) {
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const FillNoiseTask& task : tasks) {
    tiles.push_back(divide_up(task.count, kTileItems));
  }
  const FillNoiseTask* uploaded = gpu.upload(tasks);
  const float* quantiles = gpu.upload(normal_quantiles());
  const TileMap map(gpu, tiles);
  launch(gpu, fill_with_noise, {map.tiles, kThreads}, uploaded, map, quantiles);
}

void run(GpuContext& gpu, std::span<const ZeroGridTask> tasks) {
  const GpuContext::Staged<Grid> grids = gpu.stage<Grid>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const ZeroGridTask& task : tasks) {
    const int64_t pixels = task.pixel_bytes == 0 ? 0 : task.count * task.height * task.width;
    grids.host[tiles.size()] = {task, static_cast<uint32_t>(pixels),
                                FastDivisor(pixels == 0 ? 1 : task.width),
                                FastDivisor(pixels == 0 ? 1 : task.height)};
    tiles.push_back(divide_up(pixels, kTileItems));
  }
  const TileMap map(gpu, tiles);
  launch(gpu, zero_grid, {map.tiles, kThreads}, grids.device, map);
}

}  // namespace stoker::kernels
