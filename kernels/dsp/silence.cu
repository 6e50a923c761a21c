#include <stoker/kernels/dsp/silence.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/dsp/window_energies.h>

#include <stoker/kernels/dsp/block_max.cuh>
#include <stoker/kernels/dsp/gpu_elements.cuh>

namespace stoker::kernels::dsp {
namespace {

constexpr int kThreads = 256;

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
        task.ratio *
        (task.reference > 0
             ? task.reference * static_cast<double>(energies.window)
             : block_max<kThreads>(energies.peak(block_max<kThreads>(energies.least_peak()))));
    first = -static_cast<int64_t>(block_max<kThreads>(-energies.first_reaching(threshold)));
    last = static_cast<int64_t>(block_max<kThreads>(energies.last_reaching(threshold)));
  }
  if (threadIdx.x == 0) {
    energies.write_region(first, last, task.begin, task.length);
  }
}

}  // namespace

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
