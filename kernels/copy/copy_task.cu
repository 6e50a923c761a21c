#include <stoker/core/rounding.h>
#include <stoker/kernels/copy/copy_task.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;

struct Walk {
  const std::byte* in;
  std::byte* out;
  DType in_dtype;
  DType out_dtype;
  int32_t element_bytes;
  int32_t rank;
  uint32_t size;
  FastDivisor extents[Shape::kCapacity];
  int64_t in_strides[Shape::kCapacity];
  int64_t out_strides[Shape::kCapacity];
};

__global__ void copy_elements(const Walk* walks, TileMap map) {
  const Tile tile = find_tile(map);
  const Walk& walk = walks[tile.task];
  uint32_t index = tile.index * kThreads + threadIdx.x;
  if (index >= walk.size) {
    return;
  }
  const std::byte* in = walk.in;
  std::byte* out = walk.out;
  for (int axis = walk.rank - 1; axis >= 0; --axis) {
    const uint32_t position = walk.extents[axis].split(index);
    in += position * walk.in_strides[axis];
    out += position * walk.out_strides[axis];
  }
  if (walk.in_dtype == walk.out_dtype) {
    for (int byte = 0; byte < walk.element_bytes; ++byte) {
      out[byte] = in[byte];
    }
  } else {
    switch_dtype(walk.out_dtype, [&]<class Out>() {
      *reinterpret_cast<Out*>(out) = load_element<Out>(in, walk.in_dtype);
    });
  }
}

}  // namespace

void run(GpuContext& gpu, std::span<const CopyTask> tasks) {
  const GpuContext::Staged<Walk> walks = gpu.stage<Walk>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  for (const auto& [in, out] : tasks) {
    check_gpu_sample_size(in.shape);
    Walk& walk = walks.host[tiles.size()];
    walk = {in.data,
            out.data,
            in.dtype,
            out.dtype,
            static_cast<int32_t>(size_of(in.dtype)),
            in.shape.rank(),
            static_cast<uint32_t>(in.shape.volume())};
    for (int axis = 0; axis < walk.rank && walk.size > 0; ++axis) {
      walk.extents[axis] = FastDivisor(in.shape[axis]);
      walk.in_strides[axis] = in.strides[axis];
      walk.out_strides[axis] = out.strides[axis];
    }
    tiles.push_back(divide_up(in.shape.volume(), kThreads));
  }
  const TileMap map(gpu, tiles);
  launch(gpu, copy_elements, {map.tiles, kThreads}, walks.device, map);
}

}  // namespace stoker::kernels
