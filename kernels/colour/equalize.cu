#include <stoker/kernels/colour/equalize.h>

#include <stoker/kernels/colour/staged_bytes.cuh>

namespace stoker::kernels {
namespace {

constexpr uint32_t kLevels = 256;
constexpr int kThreads = kLevels;
constexpr uint32_t kTileBytes = 12288;
// Images with more keep their counts and tables in global memory.
constexpr uint32_t kSharedChannels = 4;
constexpr uint32_t kCountTileBytes = 2 * kTileBytes;

struct EqualizeImage {
  const uint8_t* in;
  uint8_t* out;
  uint32_t size;
  FastDivisor channels;
  /// Each has `kLevels` for each channel.
  uint32_t* counts;
  uint8_t* tables;

  /// Where the counts and tables have the entry for element `index`.
  __device__ size_t entry(uint32_t index, std::byte level) const {
    return size_t{channels.split(index)} * kLevels + static_cast<uint32_t>(level);
  }
};

__global__ void __launch_bounds__(kThreads) count_levels(const EqualizeImage* images, TileMap map) {
  __shared__ StagedBytes<kCountTileBytes> staged;
  __shared__ uint32_t counts[kSharedChannels * kLevels];
  const Tile tile = find_tile(map);
  const EqualizeImage image = images[tile.task];
  const uint32_t first = tile.index * kCountTileBytes;
  const uint32_t size = min(image.size - first, kCountTileBytes);
  const bool is_shared = image.channels.divisor() <= kSharedChannels;
  const uint32_t shared_entries = is_shared ? image.channels.divisor() * kLevels : 0;
  for (uint32_t i = threadIdx.x; i < shared_entries; i += kThreads) {
    counts[i] = 0;
  }
  staged.load(image.in + first, size);
  const std::byte* levels = staged.place_of(image.in + first);
  uint32_t* totals = as_global<uint32_t>(image.counts);
  for (uint32_t i = threadIdx.x; i < size; i += kThreads) {
    const size_t entry = image.entry(first + i, levels[i]);
    if (is_shared) {
      atomicAdd(counts + entry, 1);
    } else {
      atomicAdd(totals + entry, 1);
    }
  }
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < shared_entries; i += kThreads) {
    if (counts[i] != 0) {
      atomicAdd(totals + i, counts[i]);
    }
  }
}

// A block for each channel, and a thread for each level.
__global__ void __launch_bounds__(kThreads) make_tables(const uint32_t* counts, uint8_t* tables) {
  __shared__ uint32_t sums[kLevels];
  __shared__ uint32_t darkest;
  const uint32_t level = threadIdx.x;
  const size_t entry = size_t{blockIdx.x} * kLevels + level;
  const uint32_t own = counts[entry];
  uint32_t sum = own;
  for (uint32_t step = 1; step < kLevels; step *= 2) {
    sums[level] = sum;
    __syncthreads();
    sum += level >= step ? sums[level - step] : 0;
    __syncthreads();
  }
  sums[level] = sum;
  if (own != 0 && sum == own) {
    darkest = own;
  }
  __syncthreads();
  tables[entry] = equalized_level(static_cast<int>(level), sum, darkest, sums[kLevels - 1]);
}

__global__ void __launch_bounds__(kThreads) apply_tables(const EqualizeImage* images, TileMap map) {
  __shared__ StagedBytes<kTileBytes> before;
  __shared__ StagedBytes<kTileBytes> after;
  __shared__ StagedBytes<kSharedChannels * kLevels> staged_tables;
  const Tile tile = find_tile(map);
  const EqualizeImage image = images[tile.task];
  const uint32_t first = tile.index * kTileBytes;
  const uint32_t size = min(image.size - first, kTileBytes);
  const bool is_shared = image.channels.divisor() <= kSharedChannels;
  staged_tables.load(image.tables, is_shared ? image.channels.divisor() * kLevels : 0);
  before.load(image.in + first, size);
  const std::byte* levels = before.place_of(image.in + first);
  std::byte* results = after.place_of(image.out + first);
  for (uint32_t i = threadIdx.x; i < size; i += kThreads) {
    const size_t entry = image.entry(first + i, levels[i]);
    results[i] = is_shared ? staged_tables.place_of(image.tables)[entry]
                           : as_global<const std::byte>(image.tables)[entry];
  }
  after.store(image.out + first, size);
}

}  // namespace

void run(GpuContext& gpu, std::span<const EqualizeTask> tasks) {
  int64_t channels = 0;
  for (const EqualizeTask& task : tasks) {
    check_gpu_sample_size({task.pixels, task.channels});
    channels += task.pixels == 0 ? 0 : task.channels;
  }
  if (channels == 0) {
    return;
  }
  const Scratchpad::Scope scope(gpu.scratchpad());
  uint8_t* tables = gpu.scratchpad().allocate<uint8_t>(channels * kLevels).data();
  const GpuContext::Staged<uint32_t> counts = gpu.stage<uint32_t>(channels * kLevels);
  std::ranges::fill(counts.host, 0);

  const GpuContext::Staged<EqualizeImage> images = gpu.stage<EqualizeImage>(std::ssize(tasks));
  std::vector<int64_t> count_tiles;
  std::vector<int64_t> apply_tiles;
  int64_t entries = 0;
  for (const EqualizeTask& task : tasks) {
    const int64_t size = task.pixels * task.channels;
    images.host[count_tiles.size()] = {task.in,
                                       task.out,
                                       static_cast<uint32_t>(size),
                                       FastDivisor(size == 0 ? 1 : task.channels),
                                       counts.device + entries,
                                       tables + entries};
    entries += size == 0 ? 0 : task.channels * kLevels;
    count_tiles.push_back(divide_up(size, kCountTileBytes));
    apply_tiles.push_back(divide_up(size, kTileBytes));
  }
  const TileMap count_map(gpu, count_tiles);
  const TileMap apply_map(gpu, apply_tiles);
  launch(gpu, count_levels, {count_map.tiles, kThreads}, images.device, count_map);
  launch(gpu, make_tables, {channels, kThreads}, counts.device, tables);
  launch(gpu, apply_tables, {apply_map.tiles, kThreads}, images.device, apply_map);
}

}  // namespace stoker::kernels
