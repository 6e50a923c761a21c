#pragma once

#include <stoker/core/tensor_view.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels::dsp {

/// An array of any dtype that reads as floats, and quickly if it holds them.
struct GpuElements {
  static GpuElements of(const ConstTensorView& view) {
    return {view.data, static_cast<int32_t>(size_of(view.dtype)), view.dtype};
  }

  __device__ float operator[](int64_t index) const {
    return dtype == DType::Float32 ? __ldg(reinterpret_cast<const float*>(data) + index)
                                   : load_element<float>(data + index * element_bytes, dtype);
  }

  const std::byte* data;
  int32_t element_bytes;
  DType dtype;
};

/// `store_element`, likewise.
__device__ inline void store_float(std::byte* address, DType dtype, float value) {
  if (dtype == DType::Float32) {
    *reinterpret_cast<float*>(address) = value;
  } else {
    store_element(address, dtype, value);
  }
}

}  // namespace stoker::kernels::dsp
