// The GPU's side of the tasks in which a thread computes each output element by itself.

#include <stoker/core/rounding.h>
#include <stoker/kernels/dsp/decibels.h>
#include <stoker/kernels/dsp/preemphasis.h>
#include <stoker/kernels/dsp/project.h>
#include <stoker/kernels/dsp/recent.h>

#include <stoker/kernels/dsp/block_max.cuh>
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
  largest = static_cast<float>(block_max<kThreads>(largest));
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

}  // namespace stoker::kernels::dsp
