#pragma once

#include <stoker/kernels/context.h>

#include <cstdint>
#include <span>

namespace stoker::kernels {

/// Equalizes the histogram of each channel of an image whose channels are interleaved.
struct EqualizeTask {
  const uint8_t* in;
  uint8_t* out;
  int64_t pixels;
  int64_t channels;
};

void run(CpuContext& cpu, const EqualizeTask& task);
void run(GpuContext& gpu, std::span<const EqualizeTask> tasks);

/// What `level` becomes in a channel of so many `pixels`, of which `up_to_level` are no brighter
/// than it and `darkest` have the lowest level that occurs. It rounds as OpenCV does.
constexpr uint8_t equalized_level(int level, int64_t up_to_level, int64_t darkest, int64_t pixels) {
  if (darkest == pixels || up_to_level < darkest) {
    return static_cast<uint8_t>(level);
  }
  const float scale = 255.0F / static_cast<float>(pixels - darkest);
  const float spread = static_cast<float>(up_to_level - darkest) * scale;
  return static_cast<uint8_t>(spread + 0x1p23F - 0x1p23F);  // To nearest even.
}

}  // namespace stoker::kernels
