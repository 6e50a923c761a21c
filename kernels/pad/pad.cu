// A block writes one stretch of the output. It first finds the source of each row in the stretch.
// Aligned vectors that are all input or all fill then move whole. The rest, which are borders and
// seams, are listed, and shared among the threads of their warp an element at a time.

#include <stoker/core/rounding.h>
#include <stoker/kernels/copy/gpu/units.h>
#include <stoker/kernels/pad/pad.h>

#include <stoker/kernels/copy/gpu/vectors.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;
constexpr int kUnroll = 4;
constexpr int kMixedUnroll = 2;
constexpr int kTileVectors = kThreads * kUnroll;
constexpr int kTileRows = 2048;
/// In place of an index into the input.
constexpr uint32_t kFill = UINT32_MAX;

/// A `PadAxis` and a mode on the device.
struct alignas(16) AxisMap {
  AxisMap() = default;

  AxisMap(const PadAxis& axis, PadMode mode)
      : padded(axis.padded()),
        before(static_cast<uint32_t>(axis.before)),
        extent(static_cast<uint32_t>(axis.extent)) {
    const int64_t repeats_after = axis.period(mode);
    if (repeats_after > 0) {
      slope = mode == PadMode::Wrap ? 1 : -1;
      period = static_cast<uint32_t>(repeats_after);
      below = mode == PadMode::Wrap ? extent : mode == PadMode::Reflect ? 0 : -1;
      above = mode == PadMode::Wrap ? -extent : period + below;
    } else if (mode != PadMode::Constant) {
      below = 0;
      above = extent - 1;
    }
  }

  /// The index into the input that `position` of the output has, or `kFill`.
  __device__ __forceinline__ uint32_t source(uint32_t position) const {
    const uint32_t index = position - before;
    uint32_t folded = index < extent ? index : index * slope + (position < before ? below : above);
    if (folded >= extent && period != 0) {
      // The border is wider than the input.
      const uint32_t phase = position < before ? period - 1 - ~index % period : index % period;
      folded = phase < extent ? phase : above - phase;
    }
    return folded;
  }

  FastDivisor padded;
  uint32_t before = 0;
  uint32_t extent = 1;
  // Next to the input the source is `slope * index`, plus `below` or `above`, modulo 2^32.
  int32_t slope = 0;
  uint32_t below = kFill;
  uint32_t above = kFill;
  uint32_t period = 0;
};

/// Sizes are in elements. A row is the last padded axis, whose items are the axes after it.
struct alignas(16) PadRows {
  const std::byte* in;
  std::byte* out;
  uint64_t fill;
  uint32_t in_size;
  uint32_t out_size;
  FastDivisor out_row;
  FastDivisor item;
  uint32_t tile_vectors;
  bool is_constant;
};

/// The index of the first input element of an output row, or `kFill`.
__device__ uint32_t find_row(uint32_t row, const AxisMap* axes, int rank, uint32_t stride) {
  uint32_t start = 0;
  bool is_fill = false;
#pragma unroll 1
  for (int index = 1; index < rank; ++index) {
    const AxisMap axis = axes[index];
    const uint32_t source = axis.source(axis.padded.split(row));
    is_fill |= source == kFill;
    start += source * stride;
    stride *= axis.extent;
  }
  return is_fill ? kFill : start;
}

/// One block's stretch of a task. Its vectors are counted from its first.
template <class T>
class PadTile {
 public:
  static constexpr uint32_t kCount = kVectorBytes / sizeof(T);

  __device__ PadTile(const PadRows& task, const AxisMap& columns, uint32_t tile,
                     const uint32_t* row_starts)
      : task_(task), columns_(columns), row_starts_(row_starts) {
    const uint32_t length = task.tile_vectors * kCount;
    // The first tile starts before the output, where indices wrap around to beyond its size.
    origin_ = tile * length - skew_of(task.out) / sizeof(T);
    end_ = min(origin_ + length, task.out_size);
    first_row_ = task.out_row.quotient(tile == 0 ? 0 : origin_);
  }

  __device__ uint32_t first_row() const { return first_row_; }
  __device__ uint32_t rows() const { return task_.out_row.quotient(end_ - 1) - first_row_ + 1; }
  __device__ uint32_t vectors() const { return divide_up(end_ - origin_, kCount); }

  /// A vector is none of these if it lies past the stretch.
  struct Kind {
    bool is_input;
    bool is_fill;
    bool is_mixed;
  };

  /// Starts to load the vector if it is all input.
  __device__ __forceinline__ Kind load_vector(uint32_t vector, SkewedVector& loaded) const {
    const uint32_t index = index_of(vector, 0);
    uint32_t row = min(index, end_ - 1);
    const uint32_t column = task_.out_row.split(row);
    const uint32_t start = row_starts_[row - first_row_];
    const uint32_t left = columns_.before * task_.item.divisor();
    const uint32_t right = left + columns_.extent * task_.item.divisor();
    const uint32_t source = start + column - left;

    // Written without branches, which would cost more than they skip.
    const bool is_in_row = has(index) & (column + kCount <= task_.out_row.divisor());
    const bool is_outside = (start == kFill) | (column + kCount <= left) | (column >= right);
    const bool is_inside = (start != kFill) & (column >= left) & (column + kCount <= right);
    // The loads may reach into the neighbouring rows, but not outside the input.
    const bool can_load = (source >= kCount) & (source + 2 * kCount <= task_.in_size);
    const bool is_input = is_in_row & is_inside & can_load;
    const bool is_fill = is_in_row & is_outside & task_.is_constant;
    if (is_input) {
      loaded.load(task_.in + uint64_t{source} * sizeof(T));
    }
    return {is_input, is_fill, !is_input && !is_fill && vector < vectors()};
  }

  __device__ void store_vector(uint32_t vector, const uint4& value) const {
    *reinterpret_cast<uint4*>(place(origin_ + vector * kCount)) = value;
  }

  /// A warp moves the `count` vectors that are `listed`, an element for each lane.
  __device__ __forceinline__ void move_mixed(const uint16_t* listed, uint32_t count,
                                             uint32_t lane) const {
    constexpr uint32_t kEntries = kWarpSize / kCount;
#pragma unroll 1
    for (uint32_t first = lane / kCount; first < count; first += kMixedUnroll * kEntries) {
      uint32_t indices[kMixedUnroll];
      T values[kMixedUnroll];
#pragma unroll
      for (int step = 0; step < kMixedUnroll; ++step) {
        // With nothing to move a lane repeats the last element, which is cheaper than a branch.
        const uint32_t vector = listed[min(first + step * kEntries, count - 1)];
        indices[step] = min(index_of(vector, lane % kCount), end_ - 1);
        values[step] = load_element(indices[step]);
      }
#pragma unroll
      for (int step = 0; step < kMixedUnroll; ++step) {
        *place(indices[step]) = values[step];
      }
    }
  }

 private:
  /// The index in the output, or one that `has` not.
  __device__ uint32_t index_of(uint32_t vector, uint32_t element) const {
    return origin_ + vector * kCount + element;
  }
  __device__ bool has(uint32_t index) const { return index < end_; }
  __device__ T* place(uint32_t index) const { return reinterpret_cast<T*>(task_.out) + index; }

  __device__ __forceinline__ T load_element(uint32_t index) const {
    uint32_t position = task_.out_row.split(index);
    const uint32_t within_item = task_.item.split(position);
    const uint32_t start = row_starts_[index - first_row_];
    const uint32_t item = columns_.source(position);
    const uint32_t source = start + item * task_.item.divisor() + within_item;
    auto value = static_cast<T>(task_.fill);
    if (max(start, item) != kFill) {
      value = read<T>(task_.in + uint64_t{source} * sizeof(T));
    }
    return value;
  }

  PadRows task_;
  AxisMap columns_;
  const uint32_t* row_starts_;
  uint32_t origin_;
  uint32_t end_;
  uint32_t first_row_;
};

/// Each task has `rank` of `all_axes`, innermost first.
template <class T>
__global__ void __launch_bounds__(kThreads)
    pad_tiles(const PadRows* tasks, const AxisMap* all_axes, int rank, TileMap map) {
  using Kind = PadTile<T>::Kind;
  __shared__ uint32_t row_starts[kTileRows];
  __shared__ uint16_t mixed_by_warp[kThreads / kWarpSize][kUnroll * kWarpSize];

  const Tile share = find_tile(map);
  const PadRows task = tasks[share.task];
  const AxisMap* axes = all_axes + int64_t{share.task} * rank;
  const AxisMap columns = axes[0];
  const PadTile<T> tile(task, columns, share.index, row_starts);
#pragma unroll 1
  for (uint32_t row = threadIdx.x; row < tile.rows(); row += kThreads) {
    row_starts[row] =
        find_row(tile.first_row() + row, axes, rank, columns.extent * task.item.divisor());
  }
  __syncthreads();

  SkewedVector loaded[kUnroll];
  Kind kinds[kUnroll];
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    kinds[step] = tile.load_vector(step * kThreads + threadIdx.x, loaded[step]);
  }
  const uint32_t lane = threadIdx.x % kWarpSize;
  uint16_t* const mixed = mixed_by_warp[threadIdx.x / kWarpSize];
  uint32_t count = 0;
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    const uint32_t lanes = __ballot_sync(kWholeWarp, kinds[step].is_mixed);
    if (kinds[step].is_mixed) {
      mixed[count + __popc(lanes & ((1U << lane) - 1))] = step * kThreads + threadIdx.x;
    }
    count += __popc(lanes);
  }
  const uint4 fill = repeated(static_cast<T>(task.fill));
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    if (kinds[step].is_input) {
      tile.store_vector(step * kThreads + threadIdx.x, loaded[step].get());
    }
    if (kinds[step].is_fill) {
      tile.store_vector(step * kThreads + threadIdx.x, fill);
    }
  }
  __syncwarp();
  tile.move_mixed(mixed, count, lane);
}

/// Returns the number of tiles, and leaves in `merged` the axes down to that of the rows.
int64_t describe(const PadTask& task, MergedPadAxes& merged, PadRows& rows) {
  const int64_t element_bytes = size_of(task.in.dtype);
  const int64_t item = merged.take_item(INT32_MAX);
  const int64_t out_row = merged.axes[merged.rank - 1].padded() * item;
  const int64_t out_size = task.out.size();
  // A stretch may start and end within a row.
  const int64_t tile_vectors =
      std::min<int64_t>(kTileVectors, (kTileRows - 1) * out_row * element_bytes / kVectorBytes);
  rows = {.in = task.in.data,
          .out = task.out.data,
          .fill = std::bit_cast<uint64_t>(task.padding.fill),
          .in_size = static_cast<uint32_t>(task.in.size()),
          .out_size = static_cast<uint32_t>(out_size),
          .out_row = FastDivisor(out_row),
          .item = FastDivisor(item),
          .tile_vectors = static_cast<uint32_t>(tile_vectors),
          .is_constant = task.padding.mode == PadMode::Constant};
  return divide_up(skew_of(task.out.data) + out_size * element_bytes, tile_vectors * kVectorBytes);
}

/// The elements of all `tasks` have the same size.
void launch_pads(GpuContext& gpu, std::span<const PadTask> tasks) {
  const Scratchpad::Scope scope(gpu.host_scratchpad());
  const int64_t count = std::ssize(tasks);
  const std::span tiles = gpu.host_scratchpad().allocate<int64_t>(count);
  const std::span merged = gpu.host_scratchpad().allocate<MergedPadAxes>(count);
  const GpuContext::Staged<PadRows> rows = gpu.stage<PadRows>(count);
  int rank = 1;
  for (int64_t index = 0; index < count; ++index) {
    const PadTask& task = tasks[index];
    check_gpu_sample_size(task.out.shape);
    const bool is_empty = task.out.size() == 0;
    std::construct_at(&merged[index], is_empty ? Shape() : task.in.shape, task.padding);
    tiles[index] = is_empty ? 0 : describe(task, merged[index], rows.host[index]);
    rank = std::max(rank, merged[index].rank);
  }
  const GpuContext::Staged<AxisMap> axes = gpu.stage<AxisMap>(count * rank);
  for (int64_t index = 0; index < count; ++index) {
    for (int axis = 0; axis < rank; ++axis) {
      const int from = merged[index].rank - 1 - axis;
      axes.host[index * rank + axis] =
          from < 0 ? AxisMap() : AxisMap(merged[index].axes[from], tasks[index].padding.mode);
    }
  }
  const TileMap map(gpu, tiles);
  visit_unit(size_of(tasks.front().in.dtype), [&]<class T>() {
    launch(gpu, pad_tiles<T>, {map.tiles, kThreads}, rows.device, axes.device, rank, map);
  });
}

}  // namespace

void run(GpuContext& gpu, std::span<const PadTask> tasks) {
  while (!tasks.empty()) {
    const auto other = std::ranges::find_if(
        tasks, [&](const PadTask& task) { return task.in.dtype != tasks.front().in.dtype; });
    launch_pads(gpu, {tasks.begin(), other});
    tasks = {other, tasks.end()};
  }
}

}  // namespace stoker::kernels
