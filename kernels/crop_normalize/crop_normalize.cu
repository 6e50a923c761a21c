// The kernel for any strides and dtypes, which finds each output element's input on its own.

#include <stoker/core/rounding.h>
#include <stoker/kernels/crop_normalize/gpu_passes.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;
constexpr int kPerThread = 4;

struct WalkAxis {
  FastDivisor out_extent;
  uint32_t start;
  uint32_t in_extent;
  int32_t stride;  // In elements.
};

struct Walk {
  const std::byte* in;
  std::byte* out;
  const ChannelNormalization* channels;
  const WalkAxis* axes;
  DType in_dtype;
  DType out_dtype;
  int32_t rank;
  int32_t channel_axis;
  uint32_t size;
};

/// Where one output element comes from.
struct Source {
  uint32_t rest;
  uint32_t offset;  // Wraps around, for negative strides.
  uint32_t channel;
  bool is_inside;
};

__global__ void normalize_elements(const Walk* __restrict__ walks, TileMap map) {
  const Tile tile = find_tile(map);
  const Walk walk = walks[tile.task];
  const uint32_t first = tile.index * kThreads * kPerThread + threadIdx.x;
  Source sources[kPerThread];
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    sources[i] = {min(first + i * kThreads, walk.size - 1), 0, 0, true};
  }
#pragma unroll 1
  for (int index = walk.rank - 1; index >= 0; --index) {
    const WalkAxis axis = walk.axes[index];
#pragma unroll
    for (Source& source : sources) {
      const uint32_t position = axis.out_extent.split(source.rest);
      source.channel = index == walk.channel_axis ? position : source.channel;
      source.is_inside = source.is_inside && position - axis.start < axis.in_extent;
      source.offset += (position - axis.start) * axis.stride;
    }
  }

  float values[kPerThread] = {};
  switch_dtype(walk.in_dtype, [&]<class In>() {
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      if (sources[i].is_inside) {
        const In* in = reinterpret_cast<const In*>(walk.in);
        values[i] = load_element<float>(in + static_cast<int32_t>(sources[i].offset), dtype_of<In>);
      }
    }
  });
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    const ChannelNormalization channel = walk.channels[sources[i].channel];
    values[i] = sources[i].is_inside ? channel(values[i]) : channel.fill;
  }
  switch_dtype(walk.out_dtype, [&]<class Out>() {
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      if (first + i * kThreads < walk.size) {
        reinterpret_cast<Out*>(walk.out)[first + i * kThreads] = convert_element<Out>(values[i]);
      }
    }
  });
}

const WalkAxis* stage_axes(GpuContext& gpu, const CropNormalizeTask& task) {
  const auto axes = gpu.stage<WalkAxis>(task.out.shape.rank());
  for (int axis = 0; axis < task.out.shape.rank(); ++axis) {
    axes.host[axis] = {FastDivisor(task.out.shape[axis]), static_cast<uint32_t>(task.start[axis]),
                       static_cast<uint32_t>(task.in.shape[axis]),
                       static_cast<int32_t>(task.in.strides[axis] / size_of(task.in.dtype))};
  }
  return axes.device;
}

}  // namespace

void run(GpuContext& gpu, std::span<const CropNormalizeTask> tasks) {
  const std::vector<const CropNormalizeTask*> rest = normalize_pixel_rows(gpu, tasks);
  if (rest.empty()) {
    return;
  }
  ChannelUploader upload_channels(gpu);
  const auto walks = gpu.stage<Walk>(std::ssize(rest));
  std::vector<int64_t> tiles(rest.size());
  for (size_t i = 0; i < rest.size(); ++i) {
    const CropNormalizeTask& task = *rest[i];
    walks.host[i] = {.in = task.in.data,
                     .out = task.out.data,
                     .channels = upload_channels(task.channels),
                     .axes = stage_axes(gpu, task),
                     .in_dtype = task.in.dtype,
                     .out_dtype = task.out.dtype,
                     .rank = task.out.shape.rank(),
                     .channel_axis = task.channel_axis,
                     .size = static_cast<uint32_t>(task.out.size())};
    tiles[i] = divide_up<int64_t>(walks.host[i].size, int64_t{kThreads} * kPerThread);
  }
  const TileMap map(gpu, tiles);
  launch(gpu, normalize_elements, {map.tiles, kThreads}, walks.device, map);
}

}  // namespace stoker::kernels
