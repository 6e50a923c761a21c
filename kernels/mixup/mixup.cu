#include <stoker/kernels/mixup/mixup.h>

#include <stoker/kernels/elementwise/chunk.cuh>

namespace stoker::kernels {
namespace {

constexpr uint32_t kThreads = 256;
constexpr uint32_t kRounds = 4;
constexpr uint32_t kPacketBytes = 16;

struct Pair {
  const std::byte* first;
  const std::byte* second;
  std::byte* out;
  uint32_t size;
  int32_t steps;
};

template <class T>
__device__ __forceinline__ T mix(T first, T second, int32_t steps) {
  if constexpr (std::same_as<T, uint8_t>) {
    return second + (((first - second) * steps + MixupTask::kSteps / 2) >> 15);
  } else {
    using Real = std::conditional_t<std::same_as<T, double>, double, float>;
    const Real weight = static_cast<Real>(steps) * (Real{1} / MixupTask::kSteps);
    return convert_element<T>(weight * convert_element<Real>(first) +
                              (1 - weight) * convert_element<Real>(second));
  }
}

template <class T>
__device__ __forceinline__ void mix_tile(const Pair& pair, uint32_t tile) {
  constexpr uint32_t kItems = kPacketBytes / sizeof(T);
  constexpr uint32_t kTileSize = kRounds * kThreads * kItems;
  using Items = Packet<T, kItems>;
  uint32_t done = tile * kTileSize;
  const uint32_t end = min(done + kTileSize, pair.size);
  if (is_aligned(pair.first, kPacketBytes) && is_aligned(pair.second, kPacketBytes) &&
      is_aligned(pair.out, kPacketBytes)) {
    for (uint32_t at = done / kItems + threadIdx.x; at < end / kItems; at += kThreads) {
      const Items first = as_global<const Items>(pair.first)[at];
      Items mixed = as_global<const Items>(pair.second)[at];
#pragma unroll
      for (uint32_t item = 0; item < kItems; ++item) {
        mixed.items[item] = mix(first.items[item], mixed.items[item], pair.steps);
      }
      as_global<Items>(pair.out)[at] = mixed;
    }
    done = end - end % kItems;
  }
  for (uint32_t at = done + threadIdx.x; at < end; at += kThreads) {
    as_global<T>(pair.out)[at] =
        mix(as_global<const T>(pair.first)[at], as_global<const T>(pair.second)[at], pair.steps);
  }
}

__global__ void __launch_bounds__(kThreads) mix_pairs(const Pair* pairs, TileMap map, DType dtype) {
  const Tile tile = find_tile(map);
  const Pair pair = pairs[tile.task];
  switch (dtype) {
    case DType::UInt8:
      return mix_tile<uint8_t>(pair, tile.index);
    case DType::Float16:
      return mix_tile<Float16>(pair, tile.index);
    case DType::BFloat16:
      return mix_tile<BFloat16>(pair, tile.index);
    case DType::Float32:
      return mix_tile<float>(pair, tile.index);
    default:
      return mix_tile<double>(pair, tile.index);
  }
}

}  // namespace

void run(GpuContext& gpu, std::span<const MixupTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const GpuContext::Staged<Pair> pairs = gpu.stage<Pair>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const MixupTask& task : tasks) {
    check_gpu_sample_size(task.out.shape);
    pairs.host[tiles.size()] = {task.first, task.second, task.out.data,
                                static_cast<uint32_t>(task.out.size()), task.steps};
    tiles.push_back(divide_up(task.out.size_bytes(), int64_t{kRounds} * kThreads * kPacketBytes));
  }
  const TileMap map(gpu, tiles);
  launch(gpu, mix_pairs, {map.tiles, kThreads}, pairs.device, map, tasks.front().out.dtype);
}

}  // namespace stoker::kernels
