#include <stoker/kernels/noise/noise.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/noise/distributions.h>

#include <stoker/kernels/elementwise/chunk.cuh>

namespace stoker::kernels {
namespace {

using noise::kTileBlocks;
using noise::Stream;
using Words = std::array<uint32_t, 4>;
using Normals = std::array<float, 4>;

// A thread draws one Philox block in each of so many of the noise's tiles.
constexpr int kThreads = kTileBlocks;
constexpr uint32_t kRounds = 4;

__device__ Words draw_words(uint64_t key, uint32_t block, Stream stream) {
  Words state = {block, 0, static_cast<uint32_t>(stream), 0};
#pragma unroll
  for (uint32_t round = 0; round < noise::kPhiloxRounds; ++round) {
    const uint32_t key0 = static_cast<uint32_t>(key) + round * noise::kPhiloxKeyStep0;
    const uint32_t key1 = static_cast<uint32_t>(key >> 32) + round * noise::kPhiloxKeyStep1;
    const uint64_t low = uint64_t{noise::kPhiloxMultiplier0} * state[0];
    const uint64_t high = uint64_t{noise::kPhiloxMultiplier1} * state[2];
    state = {static_cast<uint32_t>(high >> 32) ^ state[1] ^ key0, static_cast<uint32_t>(high),
             static_cast<uint32_t>(low >> 32) ^ state[3] ^ key1, static_cast<uint32_t>(low)};
  }
  return state;
}

__device__ Normals draw_normals(uint64_t key, uint32_t block) {
  const Words words = draw_words(key, block, Stream::Normal);
  const noise::NormalPair low = noise::normal_pair(words[0], words[1]);
  const noise::NormalPair high = noise::normal_pair(words[2], words[3]);
  return {low.first, low.second, high.first, high.second};
}

/// Calls `visit(block, first)` with this thread's Philox blocks, and the first element of each.
template <class Visit>
__device__ __forceinline__ void for_each_block(const Tile& tile, uint32_t size,
                                               const Visit& visit) {
#pragma unroll 1
  for (uint32_t round = tile.index * kRounds; round < (tile.index + 1) * kRounds; ++round) {
    if (const uint32_t first = round * noise::kTileElements + threadIdx.x; first < size) {
      visit(round * kTileBlocks + threadIdx.x, first);
    }
  }
}

struct Gaussian {
  float mean;
  float stddev;

  template <class T>
  __device__ void apply(uint64_t key, uint32_t block, T (&values)[4]) const {
    const Normals normals = draw_normals(key, block);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      values[k] = noise::with_gaussian_noise(values[k], mean, stddev, normals[k]);
    }
  }
};

struct Shot {
  float factor;

  template <class T>
  __device__ void apply(uint64_t key, uint32_t block, T (&values)[4]) const {
    const Normals normals = draw_normals(key, block);
    const Words words = draw_words(key, block, Stream::Uniform);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const float rate = noise::shot_rate(values[k], factor);
      const float events = noise::poisson(rate, words[k], normals[k]);
      values[k] = noise::with_shot_noise(values[k], factor, rate, events);
    }
  }
};

template <class Noise>
struct NoisyTensor {
  const std::byte* in;
  std::byte* out;
  uint64_t key;
  uint32_t size;
  Noise noise;
};

/// Calls `visitor.operator()<Stored>()` for a dtype that is computed as `T`.
template <class T, class Visitor>
__device__ __forceinline__ void switch_dtype_held_as(DType dtype, const Visitor& visitor) {
  switch_dtype(dtype, [&]<class Stored>() {
    constexpr bool kFitsFloat = sizeof(Stored) <= 2 || std::same_as<Stored, float>;
    if constexpr (kFitsFloat == std::same_as<T, float> && !std::same_as<Stored, bool>) {
      visitor.template operator()<Stored>();
    }
  });
}

template <class T, class Noise>
__global__ void __launch_bounds__(kThreads)
    add_noise(const NoisyTensor<Noise>* tensors, TileMap map, DType dtype) {
  const Tile tile = find_tile(map);
  const NoisyTensor<Noise>& tensor = tensors[tile.task];
  const std::byte* in = tensor.in;
  std::byte* out = tensor.out;
  const uint64_t key = tensor.key;
  const uint32_t size = tensor.size;
  const Noise noise = tensor.noise;
  for_each_block(tile, size, [&](uint32_t block, uint32_t first) {
    T values[4] = {};
    switch_dtype_held_as<T>(dtype, [&]<class Stored>() {
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const uint32_t index = min(first + k * kTileBlocks, size - 1);
        values[k] = convert_element<T>(as_global<const Stored>(in)[index]);
      }
    });
    noise.apply(key, block, values);
    switch_dtype_held_as<T>(dtype, [&]<class Stored>() {
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (const uint32_t index = first + k * kTileBlocks; index < size) {
          as_global<Stored>(out)[index] = convert_element<Stored>(values[k]);
        }
      }
    });
  });
}

template <class Task, class Describe>
void launch_noise(GpuContext& gpu, std::span<const Task> tasks, const Describe& describe) {
  if (tasks.empty()) {
    return;
  }
  using Noise = decltype(describe(tasks.front()));
  const auto tensors = gpu.stage<NoisyTensor<Noise>>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const Task& task : tasks) {
    check_gpu_sample_size(task.in.shape);
    tensors.host[tiles.size()] = {task.in.data, task.out.data, task.key,
                                  static_cast<uint32_t>(task.in.size()), describe(task)};
    tiles.push_back(divide_up(task.in.size(), kRounds * noise::kTileElements));
  }
  const TileMap map(gpu, tiles);
  const DType dtype = tasks.front().in.dtype;
  launch(gpu, fits_float(dtype) ? add_noise<float, Noise> : add_noise<double, Noise>,
         {map.tiles, kThreads}, tensors.device, map, dtype);
}

struct SprinkledImage {
  std::byte* data;
  uint64_t key;
  uint64_t salt;
  uint64_t pepper;
  uint32_t salt_below;
  uint32_t pepper_below;
  uint32_t pixels;
  uint32_t channels;
  FastDivisor inner;
  int32_t element_bytes;
};

__global__ void __launch_bounds__(kThreads) sprinkle(const SprinkledImage* images, TileMap map) {
  const Tile tile = find_tile(map);
  const SprinkledImage image = images[tile.task];
  for_each_block(tile, image.pixels, [&](uint32_t block, uint32_t first) {
    const Words words = draw_words(image.key, block, Stream::Uniform);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      uint32_t row = first + k * kTileBlocks;
      if (row >= image.pixels || words[k] / 2 >= image.pepper_below) {
        continue;
      }
      const uint32_t column = image.inner.split(row);
      const uint64_t grain = words[k] / 2 < image.salt_below ? image.salt : image.pepper;
      switch_size<uint64_t>(image.element_bytes, [&]<class T>() {
#pragma unroll 1
        for (uint32_t c = 0; c < image.channels; ++c) {
          as_global<T>(image.data)[(row * image.channels + c) * image.inner.divisor() + column] =
              static_cast<T>(grain);
        }
      });
    }
  });
}

}  // namespace

void run(GpuContext& gpu, std::span<const GaussianNoiseTask> tasks) {
  launch_noise(gpu, tasks, [](const auto& task) { return Gaussian{task.mean, task.stddev}; });
}

void run(GpuContext& gpu, std::span<const ShotNoiseTask> tasks) {
  launch_noise(gpu, tasks, [](const auto& task) { return Shot{task.factor}; });
}

void run(GpuContext& gpu, std::span<const SaltAndPepperTask> tasks) {
  const GpuContext::Staged<SprinkledImage> images = gpu.stage<SprinkledImage>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const SaltAndPepperTask& task : tasks) {
    check_gpu_sample_size(task.image.shape);
    const int64_t pixels = task.pixels();
    images.host[tiles.size()] = {task.image.data,
                                 task.key,
                                 task.salt,
                                 task.pepper,
                                 task.salt_below,
                                 task.pepper_below,
                                 static_cast<uint32_t>(pixels),
                                 static_cast<uint32_t>(task.image.shape[1]),
                                 FastDivisor(pixels == 0 ? 1 : task.image.shape[2]),
                                 static_cast<int32_t>(size_of(task.image.dtype))};
    tiles.push_back(divide_up(pixels, kRounds * noise::kTileElements));
  }
  const TileMap map(gpu, tiles);
  launch(gpu, sprinkle, {map.tiles, kThreads}, images.device, map);
}

}  // namespace stoker::kernels
