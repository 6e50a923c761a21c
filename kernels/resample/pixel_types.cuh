#pragma once

#include <stoker/kernels/gpu/elements.cuh>

namespace stoker::kernels {

/// `switch_dtype` for just the dtypes that can be resampled.
template <class Visitor>
__device__ __forceinline__ void switch_pixel_dtype(DType dtype, const Visitor& visitor) {
  if (dtype == DType::UInt8) {
    visitor.template operator()<uint8_t>();
  } else if (dtype == DType::Float32) {
    visitor.template operator()<float>();
  } else if (dtype == DType::Float16) {
    visitor.template operator()<Float16>();
  } else if (dtype == DType::BFloat16) {
    visitor.template operator()<BFloat16>();
  } else if (dtype == DType::Int16) {
    visitor.template operator()<int16_t>();
  } else {
    visitor.template operator()<uint16_t>();
  }
}

/// Where a sum starts, so that a single weight of one keeps the sign of a zero.
inline constexpr float kEmptySum = -0.0F;

/// The weighted sum of `taps` elements of global memory that lie `stride` apart.
template <class In>
__device__ __forceinline__ float weighted_sum(const In* in, int32_t stride, const float* weights,
                                              int32_t taps) {
  __builtin_assume(__isGlobal(in));
  float sum = kEmptySum;
#pragma unroll 4
  for (int32_t tap = 0; tap < taps; ++tap, in += stride) {
    sum = fmaf(convert_element<float>(*in), __ldg(weights + tap), sum);
  }
  return sum;
}

}  // namespace stoker::kernels
