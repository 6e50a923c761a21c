// One launch makes the planes that a decoder would, and the decoder's own pass makes the pixels.

#include <stoker/kernels/jpeg_distortion/distortion.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/jpeg/gpu/passes.h>
#include <stoker/kernels/jpeg_distortion/encoding.h>

#include <stoker/kernels/gpu/launch.cuh>
#include <stoker/kernels/jpeg/gpu/idct.cuh>

namespace stoker::kernels {
namespace {

using jpeg::kUnitSide;

// A tile has a coding unit for each lane, and a warp for each of a unit's blocks.
constexpr int kTileUnits = kWarpSize;
constexpr int kLumaBlocks = 4;
constexpr int kThreads = (kLumaBlocks + 2) * kTileUnits;

/// Each of a block's 64 samples, for every thread. The padding spreads them over the banks.
using TileSamples = int8_t[64][kThreads + 4];

struct DistortedImage {
  const uint8_t* in;
  int32_t height;
  int32_t width;
  uint32_t units;
  FastDivisor unit_columns;
  jpeg::DevicePlanes planes;
  std::array<jpeg::Steps, 2> steps;
};

/// Converts the four pixels that have the chroma sample at `y` and `x` of a unit.
__device__ void split_pixels(const DistortedImage& image, uint32_t unit, int lane, int y, int x,
                             TileSamples& samples) {
  const int left = static_cast<int>(image.unit_columns.split(unit)) * kUnitSide + 2 * x;
  const int top = static_cast<int>(unit) * kUnitSide + 2 * y;
  // Below the image, each component repeats its own last row.
  const int last_top = (image.height - 1) & ~1;
  int32_t luma[4];
  int32_t blue = 0;
  int32_t red = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int row = min(min(top, last_top) + i / 2, image.height - 1);
    const uint8_t* in = image.in + 3 * (row * image.width + min(left + i % 2, image.width - 1));
    const uint8_t rgb[] = {__ldg(in), __ldg(in + 1), __ldg(in + 2)};
    luma[i] = jpeg::luma_weights()(rgb);
    blue += jpeg::blue_weights()(rgb);
    red += jpeg::red_weights()(rgb);
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int sample = (y % 4 * 2 + i / 2) * 8 + x % 4 * 2 + i % 2;
    samples[sample][(y / 4 * 2 + x / 4) * kTileUnits + lane] =
        static_cast<int8_t>(top > last_top ? luma[2 + i % 2] : luma[i]);
  }
  int8_t* chroma = &samples[y * 8 + x][kLumaBlocks * kTileUnits + lane];
  chroma[0] = static_cast<int8_t>(jpeg::mean_chroma(blue, x));
  chroma[kTileUnits] = static_cast<int8_t>(jpeg::mean_chroma(red, x));
}

/// Gives a narrow image's block of chroma a sample for each pixel, in place.
__device__ void repeat_chroma(uint8_t* block, int stride) {
  for (int y = kUnitSide - 1; y >= 0; --y) {
    for (int x = jpeg::kWidestUninterpolated - 1; x >= 0; --x) {
      block[y * stride + x] = block[y / 2 * stride + x / 2];
    }
  }
}

__global__ void __launch_bounds__(kThreads)
    distort_planes(const DistortedImage* images, TileMap map) {
  __shared__ TileSamples samples;
  __shared__ float factors[2][64];
  __shared__ int32_t steps[2][64];
  const Tile tile = find_tile(map);
  const DistortedImage& image = images[tile.task];
  const uint32_t first_unit = tile.index * kTileUnits;
  const auto thread = static_cast<int>(threadIdx.x);
  if (thread < 2 * 64) {
    const uint8_t step = image.steps[thread / 64][thread % 64];
    steps[thread / 64][thread % 64] = step;
    factors[thread / 64][thread % 64] = jpeg::quantizing_factor(step);
  }
  for (int i = thread; i < 64 * kTileUnits; i += kThreads) {
    if (const int lane = i / 8 % kTileUnits; first_unit + lane < image.units) {
      split_pixels(image, first_unit + lane, lane, i / (8 * kTileUnits), i % 8, samples);
    }
  }
  __syncthreads();

  uint32_t unit_row = first_unit + thread % kTileUnits;
  if (unit_row >= image.units) {
    return;
  }
  const uint32_t unit_column = image.unit_columns.split(unit_row);
  const int block = thread / kTileUnits;
  const bool is_luma = block < kLumaBlocks;

  std::array<jpeg::BlockLine, 8> columns;
#pragma unroll
  for (int y = 0; y < 8; ++y) {
    jpeg::BlockLine row;
#pragma unroll
    for (int x = 0; x < 8; ++x) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
      row[x] = samples[y * 8 + x][thread];
    }
    row = jpeg::forward_line<jpeg::kForwardRowShift>(row);
#pragma unroll
    for (int u = 0; u < 8; ++u) {
      columns[u][y] = row[u];
    }
  }
#pragma unroll
  for (jpeg::BlockLine& column : columns) {
    column = jpeg::forward_line<jpeg::kForwardColumnShift>(column);
  }

  const jpeg::DevicePlanes& planes = image.planes;
  const int stride = is_luma ? planes.luma_stride : planes.chroma_stride;
  uint8_t* out = is_luma ? planes.data[0] + (unit_row * kUnitSide + block / 2 * 8) * stride +
                               unit_column * kUnitSide + block % 2 * 8
                         : planes.data[block - kLumaBlocks + 1] +
                               unit_row * (kUnitSide / planes.down) * stride + unit_column * 8;
  const int table = is_luma ? 0 : 1;
  const auto coefficient = [&](int v, int u) {
    return jpeg::quantize(columns[u][v], factors[table][v * 8 + u]) * steps[table][v * 8 + u];
  };
  jpeg::transform_block(coefficient, /*is_flat=*/false, out, stride);
  if (!is_luma && planes.down == 1) {
    repeat_chroma(out, stride);
  }
}

jpeg::DevicePlanes allocate_planes(GpuContext& gpu, const JpegDistortionTask& task) {
  const int32_t stride = round_up(task.width, kUnitSide);
  const int64_t rows = round_up(task.height, kUnitSide);
  const int32_t shrink = task.width > jpeg::kWidestUninterpolated ? 2 : 1;
  const auto plane = [&](int64_t size) { return gpu.scratchpad().allocate<uint8_t>(size).data(); };
  const int64_t chroma_size = rows / shrink * (stride / 2);
  return {.data = {plane(rows * stride), plane(chroma_size), plane(chroma_size)},
          .count = 3,
          .luma_stride = stride,
          .chroma_stride = stride / 2,
          .across = shrink,
          .down = shrink};
}

}  // namespace

void run(GpuContext& gpu, std::span<const JpegDistortionTask> tasks) {
  const Scratchpad::Scope scope(gpu.scratchpad());
  const auto images = gpu.stage<DistortedImage>(std::ssize(tasks));
  const auto passes = gpu.stage<jpeg::PixelPass>(std::ssize(tasks));
  std::vector<int64_t> unit_tiles;
  std::vector<int64_t> pixel_tiles;
  for (const JpegDistortionTask& task : tasks) {
    check_gpu_sample_size({task.height, task.width, 3});
    const int columns = divide_up(task.width, kUnitSide);
    const auto units = static_cast<uint32_t>(divide_up(task.height, kUnitSide) * columns);
    const auto pixels = static_cast<uint32_t>(task.height * task.width);
    const jpeg::DevicePlanes planes = allocate_planes(gpu, task);
    images.host[unit_tiles.size()] = {task.in,
                                      task.height,
                                      task.width,
                                      units,
                                      FastDivisor(std::max(columns, 1)),
                                      planes,
                                      jpeg::steps_for_quality(task.quality)};
    passes.host[unit_tiles.size()] = {.planes = planes,
                                      .last_chroma_row = (task.height - 1) / 2,
                                      .last_chroma_column = (task.width - 1) / 2,
                                      .width = FastDivisor(std::max(task.width, 1)),
                                      .pixels = pixels,
                                      .channels = 3,
                                      .out = task.out};
    unit_tiles.push_back(divide_up(units, kTileUnits));
    pixel_tiles.push_back(divide_up(pixels, jpeg::PixelPass::kTilePixels));
  }
  const TileMap unit_map(gpu, unit_tiles);
  const TileMap pixel_map(gpu, pixel_tiles);
  launch(gpu, distort_planes, {unit_map.tiles, kThreads}, images.device, unit_map);
  jpeg::launch_pass(gpu, passes.device, pixel_map);
}

}  // namespace stoker::kernels
