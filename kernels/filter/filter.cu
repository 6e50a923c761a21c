#include <stoker/core/rounding.h>
#include <stoker/kernels/filter/border.h>
#include <stoker/kernels/filter/correlate.h>
#include <stoker/kernels/filter/separable.h>

#include <stoker/kernels/filter/columns.cuh>
#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;

struct Triple {
  Triple() = default;
  explicit Triple(const PerAxis<int64_t>& values)
      : z(static_cast<int32_t>(values[0])),
        y(static_cast<int32_t>(values[1])),
        x(static_cast<int32_t>(values[2])) {}

  int32_t z, y, x;
};

struct Correlation {
  CorrelateTask task;
  Triple in, window, anchor;
  int32_t in_bytes;
  int32_t out_height;
  /// A thread for each element of a row, group of rows, slice and volume.
  uint32_t threads;
  FastDivisor channels, row_size, groups, depth;
};

__global__ void __launch_bounds__(kThreads, 2) correlate(const Correlation* jobs, TileMap map) {
  const Tile tile = find_tile(map);
  const Correlation& job = jobs[tile.task];
  uint32_t volume = tile.index * kThreads + threadIdx.x;
  if (volume >= job.threads) {
    return;
  }
  const uint32_t column = job.row_size.split(volume);
  const auto top = static_cast<int32_t>(job.groups.split(volume)) * kColumnRows;
  const auto slice = static_cast<int32_t>(job.depth.split(volume));
  uint32_t pixel = column;
  const uint32_t channel = job.channels.split(pixel);

  const Triple in = job.in;
  const Triple window = job.window;
  const Triple anchor = job.anchor;
  const PadMode border = job.task.border;
  const std::byte* data = job.task.in.data;
  const uint32_t channels = job.channels.divisor();
  const float fill = job.task.fill;
  float sums[kColumnRows] = {};
  with_float_loader(job.task.in.dtype, job.in_bytes, [&](auto load) {
    for (int32_t dz = 0; dz < window.z; ++dz) {
      const int32_t z = index_within(slice + dz - anchor.z, in.z, border);
      for (int32_t dx = 0; dx < window.x; ++dx) {
        const int32_t x = index_within(static_cast<int32_t>(pixel) + dx - anchor.x, in.x, border);
        const uint32_t start = ((volume * in.z + z) * in.y * in.x + x) * channels + channel;
        add_column(sums, job.task.weights + dz * window.y * window.x + dx, window.x, window.y,
                   [&](int32_t dy) {
                     const int32_t y = index_within(top + dy - anchor.y, in.y, border);
                     return (z | y | x) < 0 ? fill : load(data, start + y * channels * in.x);
                   });
      }
    }
  });
  if (is_integer(job.task.out.dtype)) {
    for (float& sum : sums) {
      sum = rintf(sum);
    }
  }
  const uint32_t pitch = job.row_size.divisor();
  const uint32_t row = (volume * job.depth.divisor() + slice) * job.out_height + top;
  store_column(sums, job.out_height - top, job.task.out.data, job.task.out.dtype,
               row * pitch + column, pitch);
}

// A block of the separable filter makes this many elements of this many rows.
constexpr int kTileColumns = 64;
constexpr int kTileRows = kThreads / kTileColumns * kColumnRows * 2;
// How many more columns it has room for. A window that reaches further is taken in pieces.
constexpr int kSpareColumns = 128;

struct Term {
  /// Already filtered along the depth.
  const std::byte* source;
  const float* column_weights;
  const float* row_weights;
  int32_t column_taps, row_taps;
  int32_t source_bytes;
  DType source_dtype;
};

struct Separation {
  Term terms[SeparableFilterTask::kMostTerms];
  std::byte* out;
  DType out_dtype;
  int32_t term_count, height, width;
  int32_t taps_per_piece;
  FastDivisor channels, tiles_across, tiles_down;
};

/// Filters down the columns into shared memory, and from there along the rows.
__global__ void __launch_bounds__(kThreads, 2)
    filter_separably(const Separation* jobs, TileMap map) {
  constexpr int kThreadRows = kTileRows * kTileColumns / kThreads;
  __shared__ float filtered[kTileRows][kTileColumns + kSpareColumns];
  const Tile tile = find_tile(map);
  const Separation& job = jobs[tile.task];
  uint32_t slice = tile.index;
  const uint32_t left = job.tiles_across.split(slice) * kTileColumns;
  const auto top = static_cast<int32_t>(job.tiles_down.split(slice)) * kTileRows;
  const int32_t height = job.height;
  const FastDivisor channels = job.channels;
  const uint32_t pitch = job.width * channels.divisor();
  const uint32_t columns = min(pitch - left, uint32_t{kTileColumns});
  const auto groups = static_cast<uint32_t>(divide_up(min(height - top, kTileRows), kColumnRows));
  const uint32_t own_column = threadIdx.x % kTileColumns;
  const auto own_top = static_cast<int32_t>(threadIdx.x / kTileColumns) * kThreadRows;
  const int32_t own_rows = own_column < columns ? height - top - own_top : 0;

  float sums[kThreadRows] = {};
  for (int32_t index = 0; index < job.term_count; ++index) {
    const Term& term = job.terms[index];
    for (int32_t first = 0; first < term.row_taps; first += job.taps_per_piece) {
      const int32_t taps = min(job.taps_per_piece, term.row_taps - first);
      const uint32_t wanted = columns + (taps - 1) * channels.divisor();
      with_float_loader(term.source_dtype, term.source_bytes, [&](auto load) {
        const std::byte* source = term.source;
        const int32_t above = term.column_taps / 2;
        for (uint32_t item = threadIdx.x; item < wanted * groups; item += kThreads) {
          const uint32_t column = item % wanted;
          const auto row = static_cast<int32_t>(item / wanted) * kColumnRows;
          uint32_t pixel = left + column;
          const uint32_t channel = channels.split(pixel);
          const int32_t x = index_within(static_cast<int32_t>(pixel) + first - term.row_taps / 2,
                                         job.width, PadMode::Reflect);
          const uint32_t start = slice * height * pitch + x * channels.divisor() + channel;
          float column_sums[kColumnRows] = {};
          add_column(column_sums, term.column_weights, 1, term.column_taps, [&](int32_t dy) {
            const int32_t y = index_within(top + row + dy - above, height, PadMode::Reflect);
            return load(source, start + y * pitch);
          });
#pragma unroll
          for (int k = 0; k < kColumnRows; ++k) {
            filtered[row + k][column] = column_sums[k];
          }
        }
      });
      __syncthreads();
      for (int32_t tap = 0; tap < taps && own_rows > 0; ++tap) {
        const float weight = __ldg(term.row_weights + first + tap);
        const uint32_t column = own_column + tap * channels.divisor();
#pragma unroll
        for (int k = 0; k < kThreadRows; ++k) {
          if (k < own_rows) {
            sums[k] = fmaf(weight, filtered[own_top + k][column], sums[k]);
          }
        }
      }
      __syncthreads();
    }
  }
  store_column(sums, own_rows, job.out, job.out_dtype,
               (slice * height + top + own_top) * pitch + left + own_column, pitch);
}

/// Where a term's slices will be. If they need filtering along the depth, adds that to `passes`.
ConstPlanes source_of_term(GpuContext& gpu, const SeparableFilterTask& task, int term,
                           std::vector<CorrelateTask>& passes) {
  const ConstPlanes& in = task.in;
  if (!task.filters_depth(term)) {
    return in;
  }
  auto* floats = reinterpret_cast<std::byte*>(gpu.scratchpad().allocate<float>(in.size()).data());
  const FilterWindow window = task.terms[term][0];
  passes.push_back({.in = in,
                    .out = {floats, DType::Float32, in.count, in.extents, in.channels},
                    .weights = gpu.upload(window),
                    .window = {std::ssize(window), 1, 1},
                    .anchor = {std::ssize(window) / 2, 0, 0}});
  return {floats, DType::Float32, in.count, in.extents, in.channels};
}

}  // namespace

void run(GpuContext& gpu, std::span<const CorrelateTask> tasks) {
  const GpuContext::Staged<Correlation> jobs = gpu.stage<Correlation>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const CorrelateTask& task : tasks) {
    const Planes& out = task.out;
    if (out.size() == 0) {
      continue;
    }
    const int64_t groups = divide_up(out.extents[1], kColumnRows);
    const int64_t threads = out.count * out.extents[0] * groups * out.row_size();
    jobs.host[tiles.size()] = {task,
                               Triple(task.in.extents),
                               Triple(task.window),
                               Triple(task.anchor),
                               static_cast<int32_t>(size_of(task.in.dtype)),
                               static_cast<int32_t>(out.extents[1]),
                               static_cast<uint32_t>(threads),
                               FastDivisor(out.channels),
                               FastDivisor(out.row_size()),
                               FastDivisor(groups),
                               FastDivisor(out.extents[0])};
    tiles.push_back(divide_up(threads, kThreads));
  }
  if (!tiles.empty()) {
    const TileMap map(gpu, tiles);
    launch(gpu, correlate, {map.tiles, kThreads}, jobs.device, map);
  }
}

void run(GpuContext& gpu, std::span<const SeparableFilterTask> tasks) {
  const Scratchpad::Scope scope(gpu.scratchpad());
  std::vector<CorrelateTask> depth_passes;
  std::vector<Separation> jobs;
  std::vector<int64_t> tiles;
  for (const SeparableFilterTask& task : tasks) {
    const Planes& out = task.out;
    if (out.size() == 0) {
      continue;
    }
    const int64_t across = divide_up(out.row_size(), kTileColumns);
    const int64_t down = divide_up(out.extents[1], kTileRows);
    Separation job{.out = out.data,
                   .out_dtype = out.dtype,
                   .term_count = task.term_count,
                   .height = static_cast<int32_t>(out.extents[1]),
                   .width = static_cast<int32_t>(out.extents[2]),
                   .taps_per_piece = static_cast<int32_t>(kSpareColumns / out.channels + 1),
                   .channels = FastDivisor(out.channels),
                   .tiles_across = FastDivisor(across),
                   .tiles_down = FastDivisor(down)};
    for (int term = 0; term < task.term_count; ++term) {
      const ConstPlanes source = source_of_term(gpu, task, term, depth_passes);
      const PerAxis<FilterWindow>& windows = task.terms[term];
      job.terms[term] = {source.data,
                         gpu.upload(windows[1]),
                         gpu.upload(windows[2]),
                         static_cast<int32_t>(windows[1].size()),
                         static_cast<int32_t>(windows[2].size()),
                         static_cast<int32_t>(size_of(source.dtype)),
                         source.dtype};
    }
    jobs.push_back(job);
    tiles.push_back(out.count * out.extents[0] * down * across);
  }
  if (!depth_passes.empty()) {
    run(gpu, std::span<const CorrelateTask>(depth_passes));
  }
  if (!jobs.empty()) {
    const Separation* uploaded = gpu.upload(jobs);
    const TileMap map(gpu, tiles);
    launch(gpu, filter_separably, {map.tiles, kThreads}, uploaded, map);
  }
}

}  // namespace stoker::kernels
