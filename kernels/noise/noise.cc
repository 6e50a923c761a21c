#include <stoker/kernels/noise/noise.h>

#include <stoker/core/random.h>
#include <stoker/kernels/colour/parts.h>
#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/noise/distributions.h>
#include <stoker/kernels/simd.h>

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/noise/noise.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::noise::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

void draw_blocks(uint64_t key, uint64_t first, Stream stream, int blocks, uint32_t* words) {
  for (int i = 0; i < blocks; ++i) {
    const uint64_t block = first + i;
    const std::array drawn =
        philox({static_cast<uint32_t>(block), static_cast<uint32_t>(block >> 32),
                static_cast<uint32_t>(stream), 0},
               key);
    for (int k = 0; k < 4; ++k) {
      words[k * kTileBlocks + i] = drawn[k];
    }
  }
}

#else

namespace hn = hwy::HWY_NAMESPACE;

// Each word is the low half of a 64-bit lane, where it is multiplied with no shuffle.
void draw_blocks(uint64_t key, uint64_t first, Stream stream, int blocks, uint32_t* words) {
  const hn::CappedTag<uint64_t, 8> d;
  const hn::Repartition<uint32_t, decltype(d)> d32;
  using Wide = hn::Vec<decltype(d)>;
  const auto times = [&](Wide word, uint32_t factor) HWY_ATTR {
    return hn::MulEven(hn::BitCast(d32, word), hn::Set(d32, factor));
  };
  uint64_t keys[kPhiloxRounds][2];
  for (uint64_t round = 0; round < kPhiloxRounds; ++round) {
    keys[round][0] = key + round * kPhiloxKeyStep0;
    keys[round][1] = (key >> 32) + round * kPhiloxKeyStep1;
  }
  for (int i = 0; i < blocks; i += static_cast<int>(hn::Lanes(d32))) {
    Wide states[2][4];  // Of the even blocks, and of the odd ones.
    for (int odd = 0; odd < 2; ++odd) {
      states[odd][0] = hn::Add(hn::ShiftLeft<1>(hn::Iota(d, 0)), hn::Set(d, first + i + odd));
      states[odd][1] = hn::ShiftRight<32>(states[odd][0]);
      states[odd][2] = hn::Set(d, static_cast<uint64_t>(stream));
      states[odd][3] = hn::Zero(d);
    }
#pragma GCC unroll 10
    for (const auto& round_keys : keys) {
#pragma GCC unroll 2
      for (auto& state : states) {
        const Wide low = times(state[0], kPhiloxMultiplier0);
        const Wide high = times(state[2], kPhiloxMultiplier1);
        state[0] = hn::Xor(hn::ShiftRight<32>(high), hn::Xor(state[1], hn::Set(d, round_keys[0])));
        state[1] = high;
        state[2] = hn::Xor(hn::ShiftRight<32>(low), hn::Xor(state[3], hn::Set(d, round_keys[1])));
        state[3] = low;
      }
    }
    for (int k = 0; k < 4; ++k) {
      const auto odd = hn::BitCast(d32, hn::ShiftLeft<32>(states[1][k]));
      hn::StoreU(hn::OddEven(odd, hn::BitCast(d32, states[0][k])), d32,
                 words + k * kTileBlocks + i);
    }
  }
}

#endif

/// Draws for at least `count` elements of the tile that starts at element `first`. `words` has room
/// for a whole tile.
HWY_NOINLINE void draw_words(uint64_t key, int64_t first, Stream stream, int count,
                             uint32_t* words) {
  draw_blocks(key, first / 4, stream, std::min(count, kTileBlocks), words);
}

HWY_NOINLINE void draw_normals(uint64_t key, int64_t first, int count,
                               float* HWY_RESTRICT normals) {
  alignas(64) uint32_t words[kTileElements];
  draw_words(key, first, Stream::Normal, count, words);
  const int blocks = std::min(count, kTileBlocks);
  for (int start = 0; start < count; start += 2 * kTileBlocks) {
    for (int i = start; i < start + blocks; ++i) {
      const NormalPair pair = normal_pair(words[i], words[i + kTileBlocks]);
      normals[i] = pair.first;
      normals[i + kTileBlocks] = pair.second;
    }
  }
}

HWY_NOINLINE void draw_events(uint64_t key, int64_t first, int count,
                              const float* HWY_RESTRICT rates, float* HWY_RESTRICT events) {
  alignas(64) uint32_t words[kTileElements];
  alignas(64) float normals[kTileElements];
  draw_words(key, first, Stream::Uniform, count, words);
  draw_normals(key, first, count, normals);
  for (int i = 0; i < count; ++i) {
    events[i] = poisson(rates[i], words[i], normals[i]);
  }
}

template <class T>
void distort(const GaussianNoiseTask& task, int64_t first, int count, T* HWY_RESTRICT values) {
  alignas(64) float normals[kTileElements];
  draw_normals(task.key, first, count, normals);
  for (int i = 0; i < count; ++i) {
    values[i] = with_gaussian_noise(values[i], task.mean, task.stddev, normals[i]);
  }
}

template <class T>
void distort(const ShotNoiseTask& task, int64_t first, int count, T* HWY_RESTRICT values) {
  alignas(64) float rates[kTileElements];
  alignas(64) float events[kTileElements];
  for (int i = 0; i < count; ++i) {
    rates[i] = shot_rate(values[i], task.factor);
  }
  draw_events(task.key, first, count, rates, events);
  for (int i = 0; i < count; ++i) {
    values[i] = with_shot_noise(values[i], task.factor, rates[i], events[i]);
  }
}

template <class T, class Task>
void distort_tiles(const Task& task, int64_t first, int64_t end) {
  const DType dtype = task.in.dtype;
  alignas(64) T values[kTileElements];
  for (; first < end; first += kTileElements) {
    const auto count = static_cast<int>(std::min<int64_t>(kTileElements, end - first));
    convert(task.in.data + first * size_of(dtype), dtype, values, dtype_of<T>, count);
    distort(task, first, count, values);
    convert(values, dtype_of<T>, task.out.data + first * size_of(dtype), dtype, count);
  }
}

void gaussian_part(const GaussianNoiseTask& task, int64_t first, int64_t end) {
  fits_float(task.in.dtype) ? distort_tiles<float>(task, first, end)
                            : distort_tiles<double>(task, first, end);
}

void shot_part(const ShotNoiseTask& task, int64_t first, int64_t end) {
  fits_float(task.in.dtype) ? distort_tiles<float>(task, first, end)
                            : distort_tiles<double>(task, first, end);
}

}  // namespace
}  // namespace stoker::kernels::noise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::noise {
namespace {

HWY_EXPORT(draw_words);
HWY_EXPORT(gaussian_part);
HWY_EXPORT(shot_part);

// A thread's share of a large tensor.
constexpr int64_t kPartElements = 1024 * kTileElements;

template <size_t kSize>
void sprinkle(const SaltAndPepperTask& task, int64_t first, int64_t end) {
  const int64_t channels = task.image.shape[1];
  const int64_t inner = task.image.shape[2];
  const std::array grains = {task.salt, task.pepper};
  alignas(64) uint32_t words[kTileElements];
  int hits[kTileElements];
  for (; first < end; first += kTileElements) {
    const auto count = static_cast<int>(std::min<int64_t>(kTileElements, end - first));
    HWY_DYNAMIC_DISPATCH(draw_words)(task.key, first, Stream::Uniform, count, words);
    // The hits are listed first, as a branch on each draw would often be mispredicted.
    int hit_count = 0;
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) {
      hits[hit_count] = i;
      hit_count += words[i] / 2 < task.pepper_below ? 1 : 0;
    }
    for (const int hit : std::span(hits, hit_count)) {
      const int64_t pixel = first + hit;
      const int64_t column = inner == 1 ? 0 : pixel % inner;
      std::byte* out = task.image.data + ((pixel - column) * channels + column) * kSize;
      const uint64_t grain = grains[words[hit] / 2 < task.salt_below ? 0 : 1];
      for (int64_t c = 0; c < channels; ++c) {
        std::memcpy(out + c * inner * kSize, &grain, kSize);
      }
    }
  }
}

void add_gaussian_noise(CpuContext& cpu, const GaussianNoiseTask& task) {
  for_each_part(cpu, task.in.size(), kPartElements, [&](CpuContext&, int64_t first, int64_t end) {
    HWY_DYNAMIC_DISPATCH(gaussian_part)(task, first, end);
  });
}

void add_shot_noise(CpuContext& cpu, const ShotNoiseTask& task) {
  for_each_part(cpu, task.in.size(), kPartElements, [&](CpuContext&, int64_t first, int64_t end) {
    HWY_DYNAMIC_DISPATCH(shot_part)(task, first, end);
  });
}

}  // namespace
}  // namespace stoker::kernels::noise

namespace stoker::kernels {

void run(CpuContext& cpu, const GaussianNoiseTask& task) { noise::add_gaussian_noise(cpu, task); }

void run(CpuContext& cpu, const ShotNoiseTask& task) { noise::add_shot_noise(cpu, task); }

void run(CpuContext& cpu, const SaltAndPepperTask& task) {
  const auto sprinkle_part = [&](CpuContext&, int64_t first, int64_t end) {
    visit_dtype(task.image.dtype, [&]<class T>() { noise::sprinkle<sizeof(T)>(task, first, end); });
  };
  for_each_part(cpu, task.pixels(), noise::kPartElements, sprinkle_part);
}

}  // namespace stoker::kernels
#endif
