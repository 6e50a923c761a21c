// Upsamples chroma and converts colour, as libjpeg does. Neighbouring lanes make neighbouring
// pixels, which are gathered in shared memory and leave 16 bytes at a time.

#include <stoker/kernels/jpeg/gpu/passes.h>

#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels::jpeg {
namespace {

constexpr int kThreads = 256;
constexpr uint32_t kVector = sizeof(uint4);

// Blue and red, around zero. Halved chroma goes through libjpeg's "fancy" triangle filter.
__device__ int2 chroma_at(const PixelPass& pass, int y, int x) {
  const DevicePlanes& planes = pass.planes;
  const int stride = planes.chroma_stride;
  if (planes.across == 1) {
    return {__ldg(planes.data[1] + y * stride + x) - 128,
            __ldg(planes.data[2] + y * stride + x) - 128};
  }
  // The planes have a margin on every side that is not the image's edge.
  const auto neighbour = [](int pixel, int last) {
    return max(0, min((pixel >> 1) + 2 * (pixel & 1) - 1, last));
  };
  const bool is_halved_down = planes.down == 2;
  const int near = (is_halved_down ? y >> 1 : y) * stride;
  const int far = is_halved_down ? neighbour(y, pass.last_chroma_row) * stride : near;
  const int beside = neighbour(x, pass.last_chroma_column);
  const int rounding = is_halved_down ? 8 - (x & 1) : 4 + 4 * (x & 1);
  const auto interpolate = [&](const uint8_t* plane) {
    const auto sum = [&](int i) {
      return 3 * __ldg(plane + (near + i)) + __ldg(plane + (far + i));
    };
    return ((3 * sum(x >> 1) + sum(beside) + rounding) >> 4) - 128;
  };
  return {interpolate(planes.data[1]), interpolate(planes.data[2])};
}

__device__ void make_pixel(const PixelPass& pass, uint32_t pixel, uint8_t* out) {
  const int x = pass.left + static_cast<int>(pass.width.split(pixel));
  const int y = pass.top + static_cast<int>(pixel);
  const int luma = __ldg(pass.planes.data[0] + (y * pass.planes.luma_stride + x));
  if (pass.channels == 1) {
    out[0] = luma;
    return;
  }
  const auto [blue, red] = pass.planes.count == 1 ? int2{} : chroma_at(pass, y, x);
  // libjpeg's factors have 16 bits of fraction.
  const auto channel = [&](int offset) {
    return max(0, min(luma + ((offset + 32768) >> 16), 255));
  };
  out[pass.red_channel] = channel(91881 * red);
  out[1] = channel(-22554 * blue - 46802 * red);
  out[2 - pass.red_channel] = channel(116130 * blue);
}

// Copies bytes `begin` to `end` between arrays that are aligned to vectors.
__device__ void copy_out(const uint8_t* from, uint8_t* to, uint32_t begin, uint32_t end) {
  for (uint32_t at = threadIdx.x * kVector; at < end; at += kThreads * kVector) {
    if (at >= begin && at + kVector <= end) {
      *reinterpret_cast<uint4*>(to + at) = *reinterpret_cast<const uint4*>(from + at);
    } else {
      for (uint32_t i = max(at, begin); i < min(at + kVector, end); ++i) {
        to[i] = from[i];
      }
    }
  }
}

__global__ void __launch_bounds__(kThreads) make_pixels(const PixelPass* passes, TileMap map) {
  alignas(kVector) __shared__ std::array<uint8_t, 3 * PixelPass::kTilePixels + kVector> bytes;
  const Tile tile = find_tile(map);
  const PixelPass pass = passes[tile.task];
  const uint32_t first = tile.index * PixelPass::kTilePixels;
  const uint32_t count = min(pass.pixels - first, uint32_t{PixelPass::kTilePixels});
  uint8_t* out = pass.out + first * pass.channels;
  const uint32_t skew = reinterpret_cast<uintptr_t>(out) % kVector;
  for (uint32_t i = threadIdx.x; i < count; i += kThreads) {
    make_pixel(pass, first + i, &bytes[skew + i * pass.channels]);
  }
  __syncthreads();
  copy_out(bytes.data(), out - skew, skew, skew + count * pass.channels);
}

}  // namespace

void launch_pass(GpuContext& gpu, const PixelPass* passes, const TileMap& map) {
  launch(gpu, make_pixels, {map.tiles, kThreads}, passes, map);
}

}  // namespace stoker::kernels::jpeg
