#include <stoker/kernels/audio/amplitude.h>

#include <stoker/kernels/convert/convert.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace stoker::kernels::audio {

FullScale::FullScale(DType dtype) {
  if (is_integer(dtype)) {
    const double half_range = std::ldexp(1.0, 8 * static_cast<int>(size_of(dtype)) - 1);
    peak = static_cast<float>(half_range - (is_unsigned_integer(dtype) ? 0.5 : 1));
    silence = is_unsigned_integer(dtype) ? peak : 0;
  }
}

void to_amplitudes(const ConstTensorView& in, std::span<float> out) {
  to_float(in.data, in.dtype, out.data(), std::ssize(out));
  if (is_integer(in.dtype)) {
    const FullScale scale(in.dtype);
    for (float& value : out) {
      value = (value - scale.silence) / scale.peak;
    }
  }
}

void from_amplitudes(std::span<const float> in, const TensorView& out) {
  if (!is_integer(out.dtype)) {
    from_float(in.data(), out.data, out.dtype, std::ssize(in));
    return;
  }
  const FullScale scale(out.dtype);
  std::array<float, 1024> tile;
  for (int64_t start = 0; start < std::ssize(in); start += std::ssize(tile)) {
    const int64_t count = std::min(std::ssize(tile), std::ssize(in) - start);
    for (int64_t index = 0; index < count; ++index) {
      tile[index] = scale.silence + in[start + index] * scale.peak;
    }
    from_float(tile.data(), out.data + start * size_of(out.dtype), out.dtype, count);
  }
}

void downmix(std::span<const float> in, int64_t channels, std::span<float> out) {
  const float weight = 1 / static_cast<float>(channels);
  if (channels == 2) {  // A fixed number lets the compiler vectorize.
    for (size_t frame = 0; frame < out.size(); ++frame) {
      out[frame] = (in[2 * frame] + in[2 * frame + 1]) * weight;
    }
    return;
  }
  for (int64_t frame = 0; frame < std::ssize(out); ++frame) {
    float sum = 0;
    for (const float value : in.subspan(frame * channels, channels)) {
      sum += value;
    }
    out[frame] = sum * weight;
  }
}

}  // namespace stoker::kernels::audio
