#pragma once

#include <stoker/kernels/context.h>

#include <cstdint>
#include <span>

namespace stoker::kernels {

/// Gives the pixels that libjpeg decodes from its own baseline 4:2:0 encoding of a dense RGB image.
/// The entropy coding, which loses nothing, is left out.
struct JpegDistortionTask {
  /// As in a JPEG file.
  static constexpr int64_t kLongestSide = 65535;

  const uint8_t* in;
  uint8_t* out;
  int height;
  int width;
  /// From 1 to 100.
  int quality;
};

void run(CpuContext& cpu, const JpegDistortionTask& task);
void run(GpuContext& gpu, std::span<const JpegDistortionTask> tasks);

}  // namespace stoker::kernels
