// Transposes through tiles in shared memory, so that both sides are accessed along their dense
// axis. Rows and columns are the output's: the input is dense down a column.

#include <stoker/kernels/copy/gpu/units.h>

#include <stoker/kernels/copy/gpu/vectors.cuh>
#include <stoker/kernels/copy/gpu/walks.cuh>

namespace stoker::kernels {
namespace {

// The elements that a tile takes down a column, unless it has too few columns to fill a block.
constexpr int64_t kColumnElements = 64;

template <class T>
constexpr int kColumnsPerThread = std::min<int>(32, 64 / sizeof(T));

struct alignas(16) Matrices {
  const std::byte* in;
  std::byte* out;
  int64_t in_row_stride;
  int64_t out_row_stride;
  int32_t in_column_stride;
  uint32_t rows;
  uint32_t columns;
  uint32_t tile_rows;
  /// The columns that a block reads with one load. A tile has `kColumnsPerThread` times as many.
  uint32_t columns_per_load;
  FastDivisor item_elements;
  /// `tile_rows` times `item_elements`.
  FastDivisor threads_per_column;
  /// Between rows in shared memory, in vectors. It is odd, which spreads a column over the banks.
  FastDivisor pitch;
  FastDivisor tiles_down;
  FastDivisor tiles_across;
};

template <class T>
__global__ void __launch_bounds__(kCopyThreads) transpose_tiles(Walks<Matrices> walks) {
  constexpr int kUnroll = kColumnsPerThread<T>;
  extern __shared__ uint4 shared[];

  const Tile tile = find_tile(walks.map);
  const Matrices task = walks.headers[tile.task];
  const uint32_t item_elements = task.item_elements.divisor();
  const uint32_t tile_columns = task.columns_per_load * kUnroll;
  uint32_t matrix[] = {tile.index};
  const uint32_t first_column = task.tiles_across.split(matrix[0]) * tile_columns;
  const uint32_t first_row = task.tiles_down.split(matrix[0]) * task.tile_rows;
  WalkOffsets offsets[1];
  walks.locate(tile.task, matrix, offsets);

  const uint32_t rows = min(task.tile_rows, task.rows - first_row);
  const uint32_t columns = min(tile_columns, task.columns - first_column);
  std::byte* const out = task.out + offsets[0].out + first_row * task.out_row_stride +
                         int64_t{first_column} * item_elements * sizeof(T);
  const auto shared_row = [&](uint32_t row) {
    return SharedRow(shared + row * task.pitch.divisor(), out + row * task.out_row_stride,
                     columns * item_elements * sizeof(T));
  };

  // A thread stays in one row, so its addresses advance by constant steps.
  uint32_t column = threadIdx.x;
  uint32_t my_row = task.threads_per_column.split(column);
  const uint32_t element = task.item_elements.split(my_row);
  if (my_row < rows && column < task.columns_per_load) {
    const std::byte* in =
        task.in + offsets[0].in + (first_row + my_row) * task.in_row_stride + element * sizeof(T);
    T values[kUnroll];
#pragma unroll
    for (int step = 0; step < kUnroll; ++step) {
      // Past the end it reads the last column again, which is cheaper than a branch.
      const auto from = static_cast<int32_t>(
          min(first_column + column + step * task.columns_per_load, task.columns - 1));
      values[step] = read<T>(in + int64_t{from} * task.in_column_stride);
    }
    T* const mine = shared_row(my_row).template elements<T>() + column * item_elements + element;
#pragma unroll
    for (int step = 0; step < kUnroll; ++step) {
      mine[step * task.columns_per_load * item_elements] = values[step];
    }
  }
  __syncthreads();

  for (uint32_t slot = threadIdx.x; slot < rows * task.pitch.divisor(); slot += kCopyThreads) {
    uint32_t row = slot;
    const uint32_t vector = task.pitch.split(row);
    shared_row(row).write_vector(vector);
  }
  if ((skew_of(out) | task.out_row_stride | columns * item_elements * sizeof(T)) % kVectorBytes) {
    for (uint32_t row = threadIdx.x / kWarpSize; row < rows; row += kCopyThreads / kWarpSize) {
      shared_row(row).write_ends(threadIdx.x % kWarpSize);
    }
  }
}

template <class T>
void launch_tiles(GpuContext& gpu, std::span<PlannedCopy> copies) {
  int64_t shared_bytes = 0;
  const Walks walks = stage_walks<Matrices>(gpu, copies, [&](CopyPlan& plan, Matrices& task) {
    const int64_t item = plan.take(plan.rank - 1).extent;
    const CopyAxis across = plan.take(plan.rank - 1);
    const CopyAxis down = plan.take(plan.rank - 1);
    count_positions(plan, std::max(across.extent, down.extent));

    const int64_t columns_per_load =
        std::min(kCopyThreads / (std::min(down.extent, kColumnElements / item) * item),
                 divide_up(across.extent, kColumnsPerThread<T>));
    const int64_t tile_rows = std::min(down.extent, kCopyThreads / (columns_per_load * item));
    const int64_t tile_columns = columns_per_load * kColumnsPerThread<T>;
    const int64_t pitch = SharedRow::vectors_for(tile_columns * item * sizeof(T)) | 1;
    const int64_t tiles_down = divide_up(down.extent, tile_rows);
    const int64_t tiles_across = divide_up(across.extent, tile_columns);
    shared_bytes = std::max(shared_bytes, tile_rows * pitch * kVectorBytes);
    task = {.in = plan.in,
            .out = plan.out,
            .in_row_stride = down.in_stride,
            .out_row_stride = down.out_stride,
            .in_column_stride = static_cast<int32_t>(across.in_stride),
            .rows = static_cast<uint32_t>(down.extent),
            .columns = static_cast<uint32_t>(across.extent),
            .tile_rows = static_cast<uint32_t>(tile_rows),
            .columns_per_load = static_cast<uint32_t>(columns_per_load),
            .item_elements = FastDivisor(item),
            .threads_per_column = FastDivisor(tile_rows * item),
            .pitch = FastDivisor(pitch),
            .tiles_down = FastDivisor(tiles_down),
            .tiles_across = FastDivisor(tiles_across)};
    return count_positions(plan, tiles_down * tiles_across);
  });
  launch(gpu, transpose_tiles<T>, {walks.map.tiles, kCopyThreads, shared_bytes}, walks);
}

}  // namespace

void copy_transposed(GpuContext& gpu, std::span<PlannedCopy> copies) {
  visit_unit(size_of(copies.front().route.in), [&]<class T>() { launch_tiles<T>(gpu, copies); });
}

}  // namespace stoker::kernels
