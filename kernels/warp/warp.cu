#include <stoker/core/rounding.h>
#include <stoker/kernels/warp/pixel_taps.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

// A block takes a rectangle of one plane, so that its taps share cache lines at any angle.
constexpr int kTileWidth = 32;
constexpr int kTileHeight = 8;

struct Warping {
  WarpMap map;
  WarpSource source;
  std::byte* out;
  uint64_t fill;
  uint32_t height;
  uint32_t width;
  uint32_t channels;
  bool copies;
  FastDivisor tiles_across;
  FastDivisor tiles_down;
};

struct Formats {
  DType in;
  DType out;
  int32_t in_bytes;
  int32_t out_bytes;
};

/// Reads and writes elements of `T`, or with `void`, of any dtype.
template <class T>
struct Elements {
  Formats formats;

  __device__ int32_t out_bytes() const {
    if constexpr (std::is_void_v<T>) {
      return formats.out_bytes;
    } else {
      return sizeof(T);
    }
  }

  __device__ float load(const std::byte* pixel, uint32_t channel) const {
    if constexpr (std::is_void_v<T>) {
      return load_element<float>(pixel + int64_t{channel} * formats.in_bytes, formats.in);
    } else {
      return __ldg(reinterpret_cast<const T*>(pixel) + channel);
    }
  }

  __device__ void store(std::byte* pixel, uint32_t channel, float value) const {
    if constexpr (std::is_void_v<T>) {
      store_element(pixel + int64_t{channel} * formats.out_bytes, formats.out, value);
    } else {
      reinterpret_cast<T*>(pixel)[channel] = convert_element<T>(value);
    }
  }

  /// Calls `visit` with an unsigned type as wide as the output's elements.
  template <class Visitor>
  __device__ void with_word(const Visitor& visit) const {
    if (out_bytes() == 1) {
      visit(uint8_t{});
    } else if (out_bytes() == 2) {
      visit(uint16_t{});
    } else if (out_bytes() == 4) {
      visit(uint32_t{});
    } else {
      visit(uint64_t{});
    }
  }
};

template <class T>
__global__ void __launch_bounds__(kTileWidth* kTileHeight, 2)
    warp_pixels(const Warping* __restrict__ warpings, TileMap tiles, Elements<T> elements) {
  const Tile tile = find_tile(tiles);
  const Warping& warping = warpings[tile.task];
  uint32_t z = tile.index;
  const uint32_t x = warping.tiles_across.split(z) * kTileWidth + threadIdx.x % kTileWidth;
  const uint32_t y = warping.tiles_down.split(z) * kTileHeight + threadIdx.x / kTileWidth;
  if (x >= warping.width || y >= warping.height) {
    return;
  }
  const uint32_t channels = warping.channels;
  const uint32_t first = ((z * warping.height + y) * warping.width + x) * channels;
  std::byte* out = warping.out + int64_t{first} * elements.out_bytes();
  const PixelTaps taps(warping.map, warping.source, z, y, x);
  const bool is_outside = taps.is_outside();
  if (is_outside || warping.copies) {
    elements.with_word([&]<class Word>(Word) {
      for (uint32_t channel = 0; channel < channels; ++channel) {
        reinterpret_cast<Word*>(out)[channel] =
            is_outside ? static_cast<Word>(warping.fill)
                       : reinterpret_cast<const Word*>(taps.nearest())[channel];
      }
    });
    return;
  }
#pragma unroll 1
  for (uint32_t channel = 0; channel < channels; ++channel) {
    elements.store(out, channel,
                   taps.value([&](const std::byte* in) { return elements.load(in, channel); }));
  }
}

}  // namespace

void run(GpuContext& gpu, std::span<const WarpTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const auto warpings = gpu.stage<Warping>(std::ssize(tasks));
  const auto counts = gpu.host_scratchpad().allocate<int64_t>(std::ssize(tasks));
  for (size_t index = 0; index < tasks.size(); ++index) {
    const WarpTask& task = tasks[index];
    const Shape& shape = task.out.shape;
    check_gpu_sample_size(shape);
    const bool is_empty = task.out.size() == 0;
    const int64_t across = is_empty ? 1 : divide_up(shape[2], kTileWidth);
    const int64_t down = is_empty ? 1 : divide_up(shape[1], kTileHeight);
    warpings.host[index] = {task.map,
                            WarpSource(task),
                            task.out.data,
                            task.fill_as_output(),
                            static_cast<uint32_t>(shape[1]),
                            static_cast<uint32_t>(shape[2]),
                            static_cast<uint32_t>(shape[3]),
                            task.copies(),
                            FastDivisor(across),
                            FastDivisor(down)};
    counts[index] = is_empty ? 0 : shape[0] * down * across;
  }
  const TileMap tiles(gpu, counts);
  const DType in = tasks.front().in.dtype;
  const DType out = tasks.front().out.dtype;
  const Formats formats{in, out, static_cast<int32_t>(size_of(in)),
                        static_cast<int32_t>(size_of(out))};
  const LaunchShape shape{tiles.tiles, kTileWidth * kTileHeight};
  if (in == out && in == DType::UInt8) {
    launch(gpu, warp_pixels<uint8_t>, shape, warpings.device, tiles, {formats});
  } else if (in == out && in == DType::Float32) {
    launch(gpu, warp_pixels<float>, shape, warpings.device, tiles, {formats});
  } else {
    launch(gpu, warp_pixels<void>, shape, warpings.device, tiles, {formats});
  }
}

}  // namespace stoker::kernels
