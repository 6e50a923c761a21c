// Inputs with long rows are joined by strided copies. Short rows would share their sectors among
// blocks, so a block puts a band of whole output rows together in shared memory instead.

#include <stoker/kernels/copy/gpu/units.h>
#include <stoker/kernels/copy/join.h>

#include <stoker/kernels/copy/gpu/vectors.cuh>
#include <stoker/kernels/copy/gpu/walks.cuh>

namespace stoker::kernels {
namespace {

constexpr int64_t kBandBytes = 16384;
constexpr int64_t kWidestBandedRow = 1024;
// Copies are as fast if no input is narrower.
constexpr int64_t kNarrowInput = 128;

template <class T>
constexpr int kUnroll = std::min<int>(16, 32 / sizeof(T));

struct Part {
  const std::byte* in;
  /// In units, as are all widths.
  FastDivisor width;
};

struct Banded {
  std::byte* out;
  const Part* parts;
  uint32_t part_count;
  uint32_t rows;
  uint32_t width;
  uint32_t band_rows;
};

template <class T>
__global__ void __launch_bounds__(kCopyThreads) join_bands(const Banded* tasks, TileMap map) {
  __shared__ uint4 shared[SharedRow::vectors_for(kBandBytes)];
  const Tile tile = find_tile(map);
  const Banded task = tasks[tile.task];
  const uint32_t first_row = tile.index * task.band_rows;
  const uint32_t rows = min(task.band_rows, task.rows - first_row);
  const SharedRow band(shared, task.out + int64_t{first_row} * task.width * sizeof(T),
                       rows * task.width * sizeof(T));

  T* place = band.elements<T>();
  for (uint32_t index = 0; index < task.part_count; ++index) {
    const Part part = task.parts[index];
    const uint32_t width = part.width.divisor();
    // A thread stays in one column, so it divides only once.
    const uint32_t rows_per_load = part.width.quotient(kCopyThreads);
    uint32_t row = threadIdx.x;
    const uint32_t column = part.width.split(row);
    const std::byte* in = part.in + (int64_t{first_row} * width + column) * sizeof(T);
    for (row = row < rows_per_load ? row : rows; row < rows; row += kUnroll<T> * rows_per_load) {
      T values[kUnroll<T>];
#pragma unroll
      for (int step = 0; step < kUnroll<T>; ++step) {
        const uint64_t from = min(row + step * rows_per_load, rows - 1);
        values[step] = read<T>(in + from * static_cast<uint32_t>(width * sizeof(T)));
      }
#pragma unroll
      for (int step = 0; step < kUnroll<T>; ++step) {
        if (const uint32_t to = row + step * rows_per_load; to < rows) {
          place[to * task.width + column] = values[step];
        }
      }
    }
    place += width;
  }
  __syncthreads();
  band.write_all();
}

bool is_banded(const JoinTask& task) {
  const int64_t row_bytes = task.row_bytes();
  return task.rows > 1 && row_bytes > 0 && row_bytes <= kWidestBandedRow &&
         std::ranges::any_of(task.inputs,
                             [](const JoinInput& input) {
                               return input.row_bytes > 0 && input.row_bytes < kNarrowInput;
                             }) &&
         std::ranges::max(task.inputs, {}, &JoinInput::row_bytes).row_bytes <= kCopyThreads;
}

/// The widest integer that every input's rows are made of, in all tasks.
int64_t unit_bytes(std::span<const JoinTask> tasks) {
  intptr_t bits = 8;
  for (const JoinTask& task : tasks) {
    bits |= reinterpret_cast<intptr_t>(task.out);
    for (const JoinInput& input : task.inputs) {
      bits |= reinterpret_cast<intptr_t>(input.data) | input.row_bytes;
    }
  }
  return bits & -bits;
}

int64_t count_inputs(std::span<const JoinTask> tasks) {
  int64_t inputs = 0;
  for (const JoinTask& task : tasks) {
    inputs += std::ssize(task.inputs);
  }
  return inputs;
}

void join_in_bands(GpuContext& gpu, std::span<const JoinTask> tasks) {
  const int64_t unit = unit_bytes(tasks);
  const GpuContext::Staged<Banded> staged = gpu.stage<Banded>(std::ssize(tasks));
  const std::span tiles = gpu.host_scratchpad().allocate<int64_t>(std::ssize(tasks));
  const GpuContext::Staged<Part> parts = gpu.stage<Part>(count_inputs(tasks));
  uint32_t used = 0;
  for (size_t index = 0; index < tasks.size(); ++index) {
    const JoinTask& task = tasks[index];
    check_gpu_sample_size({task.rows});
    const uint32_t first = used;
    for (const JoinInput& input : task.inputs) {
      if (input.row_bytes > 0) {
        parts.host[used++] = {input.data, FastDivisor(input.row_bytes / unit)};
      }
    }
    // Inputs of 3 or 5 columns keep 255 threads busy, and should need no extra round of loads.
    const uint32_t most_rows = std::bit_floor<uint32_t>(kBandBytes / task.row_bytes());
    const uint32_t band_rows = most_rows - most_rows / kCopyThreads;
    staged.host[index] = {task.out,
                          parts.device + first,
                          used - first,
                          static_cast<uint32_t>(task.rows),
                          static_cast<uint32_t>(task.row_bytes() / unit),
                          band_rows};
    tiles[index] = divide_up(task.rows, band_rows);
  }
  const TileMap map(gpu, tiles);
  visit_unit(unit, [&]<class T>() {
    launch(gpu, join_bands<T>, {map.tiles, kCopyThreads}, staged.device, map);
  });
}

void join_by_copies(GpuContext& gpu, std::span<const JoinTask> tasks) {
  CopyList copies(gpu, count_inputs(tasks));
  for (const JoinTask& task : tasks) {
    task.for_each_copy([&](const CopyTask& copy) { copies.add(copy); });
  }
  copies.launch();
}

}  // namespace

void run(GpuContext& gpu, std::span<const JoinTask> tasks) {
  const Scratchpad::Scope scope(gpu.host_scratchpad());
  const std::span sorted = gpu.host_scratchpad().allocate<JoinTask>(std::ssize(tasks));
  std::ranges::copy(tasks, sorted.begin());
  const std::span wide = std::ranges::partition(sorted, is_banded);
  if (wide.size() < sorted.size()) {
    join_in_bands(gpu, sorted.first(sorted.size() - wide.size()));
  }
  join_by_copies(gpu, wide);
}

}  // namespace stoker::kernels
