// Gathers small elements from anywhere into a dense output: flips, steps, short rows, and planes
// that become channels. A thread finds a pixel's address once for all of its channels.

#include <stoker/kernels/copy/gpu/units.h>

#include <stoker/kernels/copy/gpu/vectors.cuh>
#include <stoker/kernels/copy/gpu/walks.cuh>

namespace stoker::kernels {
namespace {

struct alignas(16) Pixels {
  const std::byte* in;
  std::byte* out;
  int64_t channel_stride;
  uint32_t count;
};

template <class T, int kChannels>
constexpr int kPixelsPerThread = sizeof(T) * kChannels > 8   ? 4
                                 : sizeof(T) * kChannels > 3 ? 8
                                                             : 16;

template <class T, int kChannels>
__global__ void __launch_bounds__(kCopyThreads) gather_pixels(Walks<Pixels> walks) {
  constexpr int kUnroll = kPixelsPerThread<T, kChannels>;
  constexpr uint32_t kTilePixels = kUnroll * kCopyThreads;
  constexpr uint32_t kPixelBytes = sizeof(T) * kChannels;
  __shared__ uint4 shared[SharedRow::vectors_for(kTilePixels * kPixelBytes)];

  const Tile tile = find_tile(walks.map);
  const Pixels pixels = walks.headers[tile.task];
  const uint32_t first = tile.index * kTilePixels;
  uint32_t indices[kUnroll];
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    // Threads past the end read the last pixel again, which is cheaper than a branch.
    indices[step] = min(first + step * kCopyThreads + threadIdx.x, pixels.count - 1);
  }
  ShortWalkOffsets offsets[kUnroll];
  walks.locate(tile.task, indices, offsets);

  const SharedRow row(shared, pixels.out + int64_t{first} * kPixelBytes,
                      min(kTilePixels, pixels.count - first) * kPixelBytes);
  T* const mine = row.elements<T>() + threadIdx.x * kChannels;
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
      mine[step * kCopyThreads * kChannels + channel] = read<T>(
          pixels.in + channel * pixels.channel_stride + static_cast<int32_t>(offsets[step].in));
    }
  }
  __syncthreads();
  row.write_all();
}

template <class T, int kChannels>
void launch_pixels(GpuContext& gpu, std::span<PlannedCopy> copies) {
  if constexpr (kChannels > 1) {
    if (copies.front().route.channels < kChannels) {
      launch_pixels<T, kChannels - 1>(gpu, copies);
      return;
    }
  }
  const Walks walks = stage_walks<Pixels>(gpu, copies, [](CopyPlan& plan, Pixels& pixels) {
    const int64_t channel_stride = kChannels > 1 ? plan.take(plan.rank - 1).in_stride : 0;
    const uint32_t count = count_positions(plan);
    pixels = {plan.in, plan.out, channel_stride, count};
    return divide_up(count, kPixelsPerThread<T, kChannels> * kCopyThreads);
  });
  launch(gpu, gather_pixels<T, kChannels>, {walks.map.tiles, kCopyThreads}, walks);
}

}  // namespace

void copy_pixels(GpuContext& gpu, std::span<PlannedCopy> copies) {
  visit_unit(size_of(copies.front().route.in), [&]<class T>() {
    if constexpr (sizeof(T) <= 4) {
      launch_pixels<T, kMostPixelChannels>(gpu, copies);
    }
  });
}

}  // namespace stoker::kernels
