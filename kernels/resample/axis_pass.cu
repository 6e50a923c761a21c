// The kernels that work on one axis: finding its weights, and applying them.

#include <stoker/core/rounding.h>
#include <stoker/kernels/resample/axis_weights.h>
#include <stoker/kernels/resample/gpu_passes.h>

#include <stoker/kernels/gpu/launch.cuh>
#include <stoker/kernels/resample/pixel_types.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;

__global__ void tabulate_filters(const Tabulation* tabulations, TileMap map) {
  const Tile tile = find_tile(map);
  const Tabulation table = tabulations[tile.task];
  const int64_t pixel = tile.index * kThreads + threadIdx.x;
  if (pixel < table.out_size) {
    const int64_t first = table.filter.taps_at(table.filter.position(table.out_start + pixel),
                                               table.taps.weights + pixel * table.taps.count);
    table.taps.first[pixel] = static_cast<int32_t>(first - table.in_start);
  }
}

struct AxisWalk {
  AxisPass pass;
  uint32_t size;
  FastDivisor out_extents[Volumes::kRank];
};

__global__ void resample_axis(const AxisWalk* __restrict__ walks, TileMap map) {
  const Tile tile = find_tile(map);
  const AxisWalk& walk = walks[tile.task];
  const AxisPass& pass = walk.pass;
  const uint32_t index = tile.index * kThreads + threadIdx.x;
  if (index >= walk.size) {
    return;
  }
  uint32_t rest = index;
  uint32_t offset = 0;
  uint32_t pixel = 0;
#pragma unroll
  for (int axis = Volumes::kRank - 1; axis >= 0; --axis) {
    const uint32_t position = walk.out_extents[axis].split(rest);
    pixel = axis == pass.axis ? position : pixel;
    offset += axis == pass.axis ? 0 : position * pass.in.strides[axis];
  }
  const int32_t stride = pass.in.strides[pass.axis];
  offset += __ldg(pass.taps.first + pixel) * stride;
  const float* weights = pass.taps.weights + int64_t{pixel} * pass.taps.count;

  float sum = 0;
  switch_pixel_dtype(pass.in.dtype, [&]<class In>() {
    sum = weighted_sum(reinterpret_cast<const In*>(pass.in.data) + offset, stride, weights,
                       pass.taps.count);
  });
  switch_pixel_dtype(pass.out_dtype, [&]<class Out>() {
    reinterpret_cast<Out*>(pass.out)[index] = convert_element<Out>(sum);
  });
}

}  // namespace

StagedLaunch stage_tabulations(GpuContext& gpu, std::span<const Tabulation> tabulations) {
  const float* curves = gpu.upload(AxisFilter::curves());
  const auto staged = gpu.stage<Tabulation>(std::ssize(tabulations));
  const auto tiles = gpu.host_scratchpad().allocate<int64_t>(std::ssize(tabulations));
  for (size_t i = 0; i < tabulations.size(); ++i) {
    staged.host[i] = tabulations[i];
    staged.host[i].filter.read_curves_from(curves);
    tiles[i] = divide_up<int64_t>(tabulations[i].out_size, kThreads);
  }
  return [&gpu, staged, map = TileMap(gpu, tiles)] {
    launch(gpu, tabulate_filters, {map.tiles, kThreads}, staged.device, map);
  };
}

StagedLaunch stage_axis_passes(GpuContext& gpu, std::span<const AxisPass> passes) {
  const auto walks = gpu.stage<AxisWalk>(std::ssize(passes));
  const auto tiles = gpu.host_scratchpad().allocate<int64_t>(std::ssize(passes));
  for (size_t i = 0; i < passes.size(); ++i) {
    const AxisPass& pass = passes[i];
    AxisWalk& walk = walks.host[i];
    walk = {pass, 1};
    for (int axis = 0; axis < Volumes::kRank; ++axis) {
      const int32_t extent = axis == pass.axis ? pass.out_extent : pass.in.extents[axis];
      walk.out_extents[axis] = FastDivisor(extent);
      walk.size *= extent;
    }
    tiles[i] = divide_up<int64_t>(walk.size, kThreads);
  }
  return [&gpu, walks, map = TileMap(gpu, tiles)] {
    launch(gpu, resample_axis, {map.tiles, kThreads}, walks.device, map);
  };
}

}  // namespace stoker::kernels
