// The GPU's side of this folder's tasks, but for the Fourier transform.

#include <stoker/core/rounding.h>
#include <stoker/kernels/dsp/decibels.h>
#include <stoker/kernels/dsp/preemphasis.h>
#include <stoker/kernels/dsp/project.h>
#include <stoker/kernels/dsp/recent.h>
#include <stoker/kernels/dsp/silence.h>
#include <stoker/kernels/dsp/window_energies.h>

#include <stoker/kernels/dsp/gpu_elements.cuh>

namespace stoker::kernels::dsp {
namespace {

constexpr int kThreads = 256;
constexpr int kRounds = 8;
constexpr int64_t kTileElements = int64_t{kThreads} * kRounds;

/// Calls `visit` with this thread's share of a tile of `size` elements in all.
template <class Visit>
__device__ void for_each_index(const Tile& tile, uint32_t size, const Visit& visit) {
  const uint32_t first = tile.index * kTileElements;
  const uint32_t last = min(size, first + static_cast<uint32_t>(kTileElements));
  for (uint32_t index = first + threadIdx.x; index < last; index += kThreads) {
    visit(index);
  }
}

/// The greatest of the block's values, for all of its threads.
__device__ double block_max(double value) {
  __shared__ double warps[kThreads / kWarpSize];
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    value = fmax(value, __shfl_xor_sync(kWholeWarp, value, distance));
  }
  if (threadIdx.x % kWarpSize == 0) {
    warps[threadIdx.x / kWarpSize] = value;
  }
  __syncthreads();
  for (const double other : warps) {
    value = fmax(value, other);
  }
  __syncthreads();
  return value;
}

struct Emphasis {
  GpuElements in;
  std::byte* out;
  uint32_t size;
  float coefficient;
  int32_t border;
};

__global__ void __launch_bounds__(kThreads)
    emphasize(const Emphasis* tasks, TileMap map, DType out_dtype, int64_t out_bytes) {
  const Tile tile = find_tile(map);
  const Emphasis task = tasks[tile.task];
  for_each_index(tile, task.size, [&](uint32_t index) {
    const int64_t previous = index == 0 ? task.border : int64_t{index} - 1;
    std::byte* const out = task.out + index * out_bytes;
    if (task.in.dtype == DType::Float64) {
      const auto* const in = reinterpret_cast<const double*>(task.in.data);
      const double before = previous < 0 ? 0 : in[previous];
      store_element(out, out_dtype, in[index] - task.coefficient * before);
    } else {
      const float before = previous < 0 ? 0 : task.in[previous];
      store_float(out, out_dtype, task.in[index] - task.coefficient * before);
    }
  });
}

struct Levels {
  const float* in;
  float* out;
  uint32_t size;
  /// 0 until it is found.
  float reference;
  bool seeks_reference;
};

__global__ void __launch_bounds__(kThreads) find_references(Levels* tasks, TileMap map) {
  const Tile tile = find_tile(map);
  Levels& task = tasks[tile.task];
  if (!task.seeks_reference) {
    return;
  }
  const float* const in = task.in;
  float largest = 0;
  for_each_index(tile, task.size, [&](uint32_t index) { largest = fmaxf(largest, in[index]); });
  largest = static_cast<float>(block_max(largest));
  if (threadIdx.x == 0) {
    // Positive floats are ordered as their bits are.
    atomicMax(reinterpret_cast<int*>(&task.reference), __float_as_int(largest));
  }
}

__global__ void __launch_bounds__(kThreads)
    take_decibels(const Levels* tasks, TileMap map, DecibelScale scale) {
  const Tile tile = find_tile(map);
  const Levels task = tasks[tile.task];
  const float reference = task.reference > 0 ? task.reference : 1;
  for_each_index(tile, task.size, [&](uint32_t index) {
    const float ratio = task.in[index] / reference;
    task.out[index] = ratio > scale.least_ratio ? scale.slope * logf(ratio) : scale.cutoff;
  });
}

struct Projection {
  const float* in;
  float* out;
  const BandedMatrix::Band* bands;
  const float* weights;
  uint32_t size;
  uint32_t columns;
  FastDivisor rows;
  FastDivisor inner;
};

__global__ void __launch_bounds__(kThreads) project(const Projection* tasks, TileMap map) {
  const Tile tile = find_tile(map);
  const Projection task = tasks[tile.task];
  for_each_index(tile, task.size, [&](uint32_t index) {
    uint32_t outer = index;
    const uint32_t signal = task.inner.split(outer);
    const BandedMatrix::Band band = task.bands[task.rows.split(outer)];
    const uint32_t pitch = task.inner.divisor();
    const uint32_t first = (outer * task.columns + band.first_column) * pitch + signal;
    float sum = 0;
    for (int32_t column = 0; column < band.count; ++column) {
      sum = fmaf(__ldg(task.in + first + column * pitch),
                 __ldg(task.weights + band.first_weight + column), sum);
    }
    task.out[index] = sum;
  });
}

struct Search {
  WindowEnergies energies;
  GpuElements in;
  /// The same memory as its elements, or null if those are the input.
  float* converted;
  /// The same memory as its totals.
  double* sums;
  double ratio;
  double reference;
  int32_t* begin;
  int32_t* length;
};

/// Leaves each block's own sum where the total after it will be.
__global__ void __launch_bounds__(kThreads) sum_squares(const Search* tasks, TileMap map) {
  const Tile tile = find_tile(map);
  const Search task = tasks[tile.task];
  const int64_t block = int64_t{tile.index} * kThreads + threadIdx.x;
  if (block < task.energies.blocks()) {
    const int64_t end = std::min((block + 1) * kEnergyBlock, task.energies.size);
    double sum = 0;
    for (int64_t index = block * kEnergyBlock; index < end; ++index) {
      const float value = task.in[index];
      if (task.converted != nullptr) {
        task.converted[index] = value;
      }
      sum += static_cast<double>(value) * value;
    }
    task.sums[block + 1] = sum;
  }
}

/// Makes running totals of `count` sums, which follow a place for the zero.
__device__ void accumulate(double* sums, int64_t count) {
  __shared__ double shares[kThreads];
  const int64_t each = (count + kThreads - 1) / kThreads;
  const int64_t first = 1 + threadIdx.x * each;
  const int64_t last = std::min(first + each, count + 1);
  double share = 0;
  for (int64_t index = first; index < last; ++index) {
    share += sums[index];
    sums[index] = share;
  }
  shares[threadIdx.x] = share;
  __syncthreads();
  double before = 0;
  for (unsigned thread = 0; first < last && thread < threadIdx.x; ++thread) {
    before += shares[thread];
  }
  for (int64_t index = first; index < last; ++index) {
    sums[index] += before;
  }
  if (threadIdx.x == 0) {
    sums[0] = 0;
  }
  __syncthreads();
}

/// A block for each task.
__global__ void __launch_bounds__(kThreads) find_loud_regions(const Search* tasks) {
  const Search task = tasks[blockIdx.x];
  WindowEnergies energies = task.energies;
  energies.share = threadIdx.x;
  energies.shares = kThreads;
  accumulate(task.sums, energies.blocks());
  int64_t first = 0;
  int64_t last = energies.size - 1;
  if (isfinite(energies.totals[energies.blocks()])) {
    const double threshold =
        task.ratio * (task.reference > 0
                          ? task.reference * static_cast<double>(energies.window)
                          : block_max(energies.peak(block_max(energies.least_peak()))));
    first = -static_cast<int64_t>(block_max(-energies.first_reaching(threshold)));
    last = static_cast<int64_t>(block_max(energies.last_reaching(threshold)));
  }
  if (threadIdx.x == 0) {
    energies.write_region(first, last, task.begin, task.length);
  }
}

}  // namespace

void run(GpuContext& gpu, std::span<const PreemphasisTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const auto staged = gpu.stage<Emphasis>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const PreemphasisTask& task : tasks) {
    staged.host[tiles.size()] = {GpuElements::of(task.in), task.out.data,
                                 static_cast<uint32_t>(task.in.size()), task.coefficient,
                                 task.border};
    tiles.push_back(divide_up(task.in.size(), kTileElements));
  }
  const TileMap map(gpu, tiles);
  const DType dtype = tasks.front().out.dtype;
  launch(gpu, emphasize, {map.tiles, kThreads}, staged.device, map, dtype, size_of(dtype));
}

void run(GpuContext& gpu, std::span<const DecibelsTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const auto staged = gpu.stage<Levels>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const DecibelsTask& task : tasks) {
    staged.host[tiles.size()] = {task.in.data(), task.out, static_cast<uint32_t>(task.in.size()),
                                 task.reference, task.reference == 0};
    tiles.push_back(divide_up(std::ssize(task.in), kTileElements));
  }
  const TileMap map(gpu, tiles);
  if (std::ranges::any_of(staged.host, &Levels::seeks_reference)) {
    launch(gpu, find_references, {map.tiles, kThreads}, staged.device, map);
  }
  launch(gpu, take_decibels, {map.tiles, kThreads}, staged.device, map, tasks.front().scale);
}

void run(GpuContext& gpu, std::span<const ProjectTask> tasks) {
  std::vector<Projection> projections;
  std::vector<int64_t> tiles;
  projections.reserve(tasks.size());
  tiles.reserve(tasks.size());
  const ProjectTask* uploaded = nullptr;
  Projection next{};
  for (const ProjectTask& task : tasks) {
    if (task.out.size() == 0) {
      continue;
    }
    if (uploaded == nullptr || uploaded->matrix() != task.matrix()) {
      const auto& matrix = recent_plan<BandedMatrix>(task.matrix());
      next.bands = gpu.upload(matrix.bands);
      next.weights = gpu.upload(matrix.weights);
      next.columns = static_cast<uint32_t>(task.in.shape[task.axis]);
      next.rows = FastDivisor(task.out.shape[task.axis]);
      uploaded = &task;
    }
    next.in = task.in.values<float>().data();
    next.out = task.out.values<float>().data();
    next.size = static_cast<uint32_t>(task.out.size());
    next.inner = FastDivisor(task.in.shape.slice(task.axis + 1, task.in.shape.rank()).volume());
    projections.push_back(next);
    tiles.push_back(divide_up(task.out.size(), kTileElements));
  }
  if (!tiles.empty()) {
    const TileMap map(gpu, tiles);
    launch(gpu, project, {map.tiles, kThreads}, gpu.upload(projections), map);
  }
}

void run(GpuContext& gpu, std::span<const LoudRegionTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const Scratchpad::Scope scope(gpu.scratchpad());
  const auto staged = gpu.stage<Search>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const LoudRegionTask& task : tasks) {
    const int64_t blocks = divide_up(task.in.size(), kEnergyBlock);
    double* const sums = gpu.scratchpad().allocate<double>(blocks + 1).data();
    const bool is_float = task.in.dtype == DType::Float32;
    float* const converted =
        is_float ? nullptr : gpu.scratchpad().allocate<float>(task.in.size()).data();
    const float* const elements = is_float ? task.in.values<float>().data() : converted;
    staged.host[tiles.size()] = {{elements, task.in.size(), task.window, sums},
                                 GpuElements::of(task.in),
                                 converted,
                                 sums,
                                 task.ratio,
                                 task.reference,
                                 task.begin,
                                 task.length};
    tiles.push_back(divide_up(blocks, kThreads));
  }
  const TileMap map(gpu, tiles);
  launch(gpu, sum_squares, {map.tiles, kThreads}, staged.device, map);
  launch(gpu, find_loud_regions, {std::ssize(tasks), kThreads}, staged.device);
}

}  // namespace stoker::kernels::dsp
