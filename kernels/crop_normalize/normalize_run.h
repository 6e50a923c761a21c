#pragma once

#include <stoker/core/dtype.h>

#include <cstddef>

namespace stoker::kernels {

/// What to do to adjacent elements: element i takes the coefficients at i modulo `channels`.
struct RunNormalization {
  static constexpr int64_t kOverhang = 16;

  /// With several channels, each array repeats them to a length of `period + kOverhang`.
  const float* mean = nullptr;
  const float* factor = nullptr;
  const float* offset = nullptr;
  int64_t channels = 1;
  /// A multiple of `channels`, and at least `kOverhang`.
  int64_t period = kOverhang;
  DType in_dtype = DType::UInt8;
  DType out_dtype = DType::Float32;
  /// If set, call `finish_bypassing_cache` before another thread may read the output.
  bool bypass_cache = false;
};

/// Writes (element - mean) * factor + offset for `count` adjacent elements.
void normalize_run(const RunNormalization& how, const std::byte* in, std::byte* out, int64_t count);

/// Orders the stores that went past the caches before any later ones.
void finish_bypassing_cache();

}  // namespace stoker::kernels
