#pragma once

#include <stoker/kernels/context.h>

#include <bit>

namespace stoker::kernels {

/// Fills `words` with noise that depends only on `key`, and has the same bits on both devices.
struct FillNoiseTask {
  static constexpr uint32_t kQuantiles = 4096;

  uint64_t* words;
  int64_t count;
  uint64_t key;
  /// Whether each word is two floats from `normal_quantiles`, rather than 64 random bits.
  bool is_normal;

  /// Word `index`, from that step of SplitMix64 (Steele et al., 2014).
  constexpr uint64_t word(uint64_t index, const float* quantiles) const {
    uint64_t bits = key + index * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    if (!is_normal) {
      return bits;
    }
    const uint64_t high = std::bit_cast<uint32_t>(quantiles[(bits >> 32) % kQuantiles]);
    return (high << 32) | std::bit_cast<uint32_t>(quantiles[bits % kQuantiles]);
  }
};

/// The medians of `kQuantiles` equally likely parts of the standard normal distribution.
std::span<const float> normal_quantiles();

void run(CpuContext& cpu, const FillNoiseTask& task);
void run(GpuContext& gpu, std::span<const FillNoiseTask> tasks);

}  // namespace stoker::kernels
