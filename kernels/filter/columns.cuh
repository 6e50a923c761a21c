#pragma once

#include <stoker/kernels/gpu/elements.cuh>

// What the filters' kernels share: a thread computes several rows of one column, so that most
// values that it loads serve all of them.

namespace stoker::kernels {

inline constexpr int kColumnRows = 4;

/// Calls `visit(load)`, where `load(data, index)` gives an element of `dtype` as a float. The usual
/// dtypes get a copy of `visit` with no switch in its loops.
template <class Visit>
__device__ __forceinline__ void with_float_loader(DType dtype, int32_t element_bytes,
                                                  const Visit& visit) {
  if (dtype == DType::UInt8) {
    visit([](const std::byte* data, uint32_t index) {
      return static_cast<float>(__ldg(reinterpret_cast<const uint8_t*>(data) + index));
    });
  } else if (dtype == DType::Float32) {
    visit([](const std::byte* data, uint32_t index) {
      return __ldg(reinterpret_cast<const float*>(data) + index);
    });
  } else {
    visit([=](const std::byte* data, uint32_t index) {
      return load_element<float>(data + int64_t{index} * element_bytes, dtype);
    });
  }
}

/// Adds `weights[tap * stride] * value_at(row + tap)` to `sums[row]`, tap by tap.
template <class ValueAt>
__device__ __forceinline__ void add_column(float (&sums)[kColumnRows], const float* weights,
                                           int32_t stride, int32_t taps, const ValueAt& value_at) {
  float values[kColumnRows] = {};
#pragma unroll 1
  for (int32_t tap = 1 - kColumnRows; tap < taps; ++tap) {
#pragma unroll
    for (int row = 0; row + 1 < kColumnRows; ++row) {
      values[row] = values[row + 1];
    }
    values[kColumnRows - 1] = value_at(tap + kColumnRows - 1);
    if (tap >= 0) {
      const float weight = __ldg(weights + tap * stride);
#pragma unroll
      for (int row = 0; row < kColumnRows; ++row) {
        sums[row] = fmaf(weight, values[row], sums[row]);
      }
    }
  }
}

/// Stores the first `rows` of `sums`, `pitch` elements apart from `index` on.
template <int kCount>
__device__ __forceinline__ void store_column(const float (&sums)[kCount], int32_t rows,
                                             std::byte* out, DType dtype, uint32_t index,
                                             uint32_t pitch) {
  switch_dtype(dtype, [&]<class Out>() {
#pragma unroll
    for (int row = 0; row < kCount; ++row) {
      if (row < rows) {
        reinterpret_cast<Out*>(out)[index + row * pitch] = convert_element<Out>(sums[row]);
      }
    }
  });
}

}  // namespace stoker::kernels
