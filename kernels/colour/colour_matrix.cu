#include <stoker/kernels/colour/colour_matrix.h>

#include <stoker/kernels/colour/staged_bytes.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;
constexpr uint32_t kTileBytes = 12288;

struct MatrixImage {
  const std::byte* in;
  std::byte* out;
  uint32_t pixels;
  ColourMatrix matrix;
};

struct MatrixFormat {
  DType in;
  DType out;
  uint32_t in_pixel_bytes;
  uint32_t out_pixel_bytes;
  uint32_t tile_pixels;
};

/// Calls `visitor.operator()<T>()` for a dtype that `is_colour_dtype`.
template <class Visitor>
__device__ __forceinline__ void switch_colour_dtype(DType dtype, const Visitor& visitor) {
  switch_dtype(dtype, [&]<class T>() {
    if constexpr (sizeof(T) <= 4 && !std::same_as<T, bool>) {
      visitor.template operator()<T>();
    }
  });
}

template <int kIn, int kOut>
__global__ void __launch_bounds__(kThreads)
    map_colours(const MatrixImage* images, TileMap map, MatrixFormat format) {
  // A thread holds several pixels at once, to spread the cost of choosing the dtypes.
  constexpr int kHeld = 4;
  __shared__ StagedBytes<kTileBytes> before;
  __shared__ StagedBytes<kTileBytes> after;
  const Tile tile = find_tile(map);
  const MatrixImage image = images[tile.task];
  const uint32_t first = tile.index * format.tile_pixels;
  const uint32_t count = min(image.pixels - first, format.tile_pixels);
  const std::byte* in = image.in + uint64_t{first} * format.in_pixel_bytes;
  std::byte* out = image.out + uint64_t{first} * format.out_pixel_bytes;

  before.load(in, count * format.in_pixel_bytes);
#pragma unroll 1
  for (uint32_t pixel = threadIdx.x; pixel < count; pixel += kHeld * kThreads) {
    float values[kHeld][kIn] = {};
    switch_colour_dtype(format.in, [&]<class T>() {
      const auto* elements = reinterpret_cast<const T*>(before.place_of(in));
#pragma unroll
      for (int i = 0; i < kHeld * kIn; ++i) {
        const uint32_t held = min(pixel + i / kIn * kThreads, count - 1);
        values[i / kIn][i % kIn] = convert_element<float>(elements[held * kIn + i % kIn]);
      }
    });
    float results[kHeld * kOut];
#pragma unroll
    for (int i = 0; i < kHeld * kOut; ++i) {
      float sum = values[i / kOut][0] * image.matrix.weights[i % kOut][0];
#pragma unroll
      for (int c = 1; c < kIn; ++c) {
        sum += values[i / kOut][c] * image.matrix.weights[i % kOut][c];
      }
      results[i] = sum + image.matrix.offsets[i % kOut];
    }
    switch_colour_dtype(format.out, [&]<class T>() {
      auto* elements = reinterpret_cast<T*>(after.place_of(out));
#pragma unroll
      for (int i = 0; i < kHeld * kOut; ++i) {
        if (const uint32_t held = pixel + i / kOut * kThreads; held < count) {
          elements[held * kOut + i % kOut] = convert_element<T>(results[i]);
        }
      }
    });
  }
  after.store(out, count * format.out_pixel_bytes);
}

}  // namespace

void run(GpuContext& gpu, std::span<const ColourMatrixTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const ColourMatrixTask& first = tasks.front();
  const int in_channels = first.in_channels();
  const int out_channels = first.out_channels();
  MatrixFormat format{first.in.dtype, first.out.dtype,
                      static_cast<uint32_t>(in_channels * size_of(first.in.dtype)),
                      static_cast<uint32_t>(out_channels * size_of(first.out.dtype))};
  format.tile_pixels = kTileBytes / std::max(format.in_pixel_bytes, format.out_pixel_bytes);

  const GpuContext::Staged<MatrixImage> images = gpu.stage<MatrixImage>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const ColourMatrixTask& task : tasks) {
    check_gpu_sample_size(task.out.shape);
    const int64_t pixels = task.out.size() / out_channels;
    images.host[tiles.size()] = {task.in.data, task.out.data, static_cast<uint32_t>(pixels),
                                 task.matrix};
    tiles.push_back(divide_up(pixels, format.tile_pixels));
  }
  const TileMap map(gpu, tiles);
  const auto from_one = out_channels == 1 ? map_colours<1, 1> : map_colours<1, 3>;
  const auto from_three = out_channels == 1 ? map_colours<3, 1> : map_colours<3, 3>;
  launch(gpu, in_channels == 1 ? from_one : from_three, {map.tiles, kThreads}, images.device, map,
         format);
}

}  // namespace stoker::kernels
