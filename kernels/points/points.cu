#include <stoker/core/rounding.h>
#include <stoker/kernels/points/points.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;

struct Points {
  PointMap map;
  const std::byte* in;
  std::byte* out;
  uint32_t count;
  int32_t columns;
  int32_t rows;
};

__global__ void __launch_bounds__(kThreads)
    transform_points(const Points* __restrict__ tasks, TileMap tiles, DType in_dtype,
                     DType out_dtype) {
  const Tile tile = find_tile(tiles);
  const Points& points = tasks[tile.task];
  const uint32_t point = tile.index * kThreads + threadIdx.x;
  if (point >= points.count) {
    return;
  }
  const int columns = points.columns;
  const int rows = points.rows;
  float coordinates[PointMap::kMaxCoordinates] = {};
  switch_dtype(in_dtype, [&]<class In>() {
    const In* in = reinterpret_cast<const In*>(points.in) + point * columns;
#pragma unroll
    for (int column = 0; column < PointMap::kMaxCoordinates; ++column) {
      if (column < columns) {
        coordinates[column] = load_element<float>(in + column, dtype_of<In>);
      }
    }
  });
#pragma unroll 1
  for (int row = 0; row < rows; ++row) {
    float sum = 0;
#pragma unroll
    for (int column = 0; column < PointMap::kMaxCoordinates; ++column) {
      if (const float factor = points.map.factors[row][column]; column < columns && factor != 0) {
        sum += factor * coordinates[column];
      }
    }
    sum += points.map.offsets[row];
    switch_dtype(out_dtype, [&]<class Out>() {
      reinterpret_cast<Out*>(points.out)[point * rows + row] = convert_element<Out>(sum);
    });
  }
}

}  // namespace

void run(GpuContext& gpu, std::span<const TransformPointsTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const auto staged = gpu.stage<Points>(std::ssize(tasks));
  const auto counts = gpu.host_scratchpad().allocate<int64_t>(std::ssize(tasks));
  for (size_t index = 0; index < tasks.size(); ++index) {
    const TransformPointsTask& task = tasks[index];
    check_gpu_sample_size(task.in.shape);
    check_gpu_sample_size(task.out.shape);
    staged.host[index] = {task.map,
                          task.in.data,
                          task.out.data,
                          static_cast<uint32_t>(task.points()),
                          task.in_coordinates(),
                          task.out_coordinates()};
    counts[index] = divide_up(task.points(), kThreads);
  }
  const TileMap tiles(gpu, counts);
  launch(gpu, transform_points, {tiles.tiles, kThreads}, staged.device, tiles,
         tasks.front().in.dtype, tasks.front().out.dtype);
}

}  // namespace stoker::kernels
