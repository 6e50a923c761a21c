#include <stoker/kernels/gpu/tile_map.h>

#include <numeric>

namespace stoker::kernels {

TileMap::TileMap(GpuContext& gpu, std::span<const int64_t> counts)
    : tiles(std::accumulate(counts.begin(), counts.end(), int64_t{0})),
      tasks(static_cast<int32_t>(counts.size())) {
  require(tiles <= INT32_MAX, "the batch is too large for one GPU launch; lower batch_size");
  if (tiles == 0) {
    return;
  }
  if (std::ranges::count(counts, counts.front()) == tasks) {
    tiles_per_task = FastDivisor(counts.front());
    return;
  }
  const GpuContext::Staged<uint32_t> firsts = gpu.stage<uint32_t>(tasks);
  std::exclusive_scan(counts.begin(), counts.end(), firsts.host.begin(), uint32_t{0});
  first_tiles = firsts.device;
}

void check_gpu_sample_size(const Shape& shape) {
  require(shape.volume() <= INT32_MAX, "a sample of shape ", shape, " has ", shape.volume(),
          " elements, and the limit on a GPU is ", INT32_MAX,
          "; split it into a batch of smaller ones, or process it on the CPU");
}

}  // namespace stoker::kernels
