#pragma once

#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// Where in its tile a pixel lies along one of a grid's two directions, measured in tiles. It is
/// float32, summed in this order, since whole rows lie on an edge and must fall as they do in DALI.
struct GridPhase {
  /// From 0 to 1.
  constexpr float at(int64_t y, int64_t x) const {
    constexpr float kRounder = 0x1.8p23F;  // Unlike `floor`, adding it vectorizes on any processor.
    const float tiles = origin + static_cast<float>(static_cast<int32_t>(y)) * down +
                        static_cast<float>(static_cast<int32_t>(x)) * across;
    const float rest = tiles - (tiles + kRounder - kRounder);
    return rest + static_cast<float>(static_cast<int32_t>(rest < 0));
  }

  float origin;
  float across;
  float down;
};

/// Zeroes the pixels of `count` dense images at which both phases are below `square`.
struct ZeroGridTask {
  std::byte* data;
  int64_t count, height, width, pixel_bytes;
  GridPhase first, second;
  float square;
};

void run(CpuContext& cpu, const ZeroGridTask& task);
void run(GpuContext& gpu, std::span<const ZeroGridTask> tasks);

}  // namespace stoker::kernels
