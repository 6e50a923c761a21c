#pragma once

#include <stoker/core/tensor_view.h>

#include <span>

// Full scale is -1 to 1 for floats, minus to plus the greatest value for signed integers, and the
// whole range for unsigned ones.

namespace stoker::kernels::audio {

/// A sample is `silence + amplitude * peak`.
struct FullScale {
  explicit FullScale(DType dtype);

  float peak = 1;
  float silence = 0;
};

/// Converts samples of any dtype to as many floats.
void to_amplitudes(const ConstTensorView& in, std::span<float> out);

/// The reverse, which rounds and saturates.
void from_amplitudes(std::span<const float> in, const TensorView& out);

/// The mean of each frame's channels. `out` may be the start of `in`.
void downmix(std::span<const float> in, int64_t channels, std::span<float> out);

}  // namespace stoker::kernels::audio
