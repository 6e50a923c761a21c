#pragma once

#include <stoker/kernels/jpeg/idct.h>

// libjpeg's accurate integer transform, a block to a thread and all in registers.
//
// The CPU leaves blocks that reach `kIntermediateLimit` to libjpeg-turbo. A GPU has no such way
// out, so this wraps and saturates wherever libjpeg-turbo's SSE2 and AVX2 code does.

namespace stoker::kernels::jpeg {

using DeviceLine = std::array<int32_t, 8>;

/// Unsigned, because sums of products may wrap too.
__device__ inline uint32_t wrap_to_short(int32_t value) { return static_cast<int16_t>(value); }

/// Results are clamped to `kBits` bits with their sign.
template <int kShift, int kBits>
__device__ DeviceLine transform_line(const DeviceLine& in) {
  const auto dot = [](uint32_t a, int32_t a_factor, uint32_t b, int32_t b_factor) {
    return a * a_factor + b * b_factor;
  };
  constexpr uint32_t kRounding = 1 << (kShift - 1);
  const uint32_t sum = wrap_to_short(in[0] + in[4]) * 8192 + kRounding;
  const uint32_t difference = wrap_to_short(in[0] - in[4]) * 8192 + kRounding;
  const uint32_t outer = dot(in[2], 10703, in[6], 4433);
  const uint32_t inner = dot(in[2], 4433, in[6], -10704);
  const std::array even = {sum + outer, difference + inner, difference - inner, sum - outer};

  const uint32_t sum_37 = wrap_to_short(in[3] + in[7]);
  const uint32_t sum_15 = wrap_to_short(in[1] + in[5]);
  const uint32_t first = dot(sum_37, 9633, sum_15, 6437);
  const uint32_t second = dot(sum_37, -6436, sum_15, 9633);
  const std::array odd = {
      first + dot(in[1], 4926, in[7], -7373), second + dot(in[3], 4177, in[5], -20995),
      first + dot(in[3], -20995, in[5], -4176), second + dot(in[1], -7373, in[7], -4927)};

  const auto finish = [](uint32_t value) {
    constexpr int32_t kLimit = 1 << (kBits - 1);
    return max(-kLimit, min(static_cast<int32_t>(value) >> kShift, kLimit - 1));
  };
  DeviceLine out;
#pragma unroll
  for (int x = 0; x < 4; ++x) {
    out[x] = finish(even[x] + odd[x]);
    out[7 - x] = finish(even[x] - odd[x]);
  }
  return out;
}

/// `coefficient(row, column)` is dequantized, in 16 bits. `is_flat` says that the file has only
/// zeros below the first row. `out` and `stride` are multiples of 8.
template <class Coefficient>
__device__ void transform_block(Coefficient coefficient, bool is_flat, uint8_t* out,
                                int32_t stride) {
  std::array<DeviceLine, 8> columns;
#pragma unroll
  for (int x = 0; x < 8; ++x) {
    DeviceLine line;
#pragma unroll
    for (int y = 0; y < 8; ++y) {
      line[y] = coefficient(y, x);
    }
    // libjpeg-turbo's shortcut for such a block wraps, where its whole pass saturates.
    line[0] = is_flat ? static_cast<int16_t>(line[0] * 4) >> 2 : line[0];
    columns[x] = transform_line<kColumnShift, 16>(line);
  }
#pragma unroll
  for (int y = 0; y < 8; ++y) {
    DeviceLine line;
#pragma unroll
    for (int x = 0; x < 8; ++x) {
      line[x] = columns[x][y];
    }
    line = transform_line<kRowShift, 8>(line);
    const auto four_samples = [&](int x) {
      const uint32_t low = __byte_perm(line[x], line[x + 1], 0x40);
      const uint32_t high = __byte_perm(line[x + 2], line[x + 3], 0x40);
      return __byte_perm(low, high, 0x5410) ^ 0x80808080U;
    };
    *reinterpret_cast<uint2*>(out + y * stride) = {four_samples(0), four_samples(4)};
  }
}

}  // namespace stoker::kernels::jpeg
