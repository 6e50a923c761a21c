#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "gpu/support/gpu_tensors.h"
#include "support/strided_tensor.h"

namespace stoker::testing {

/// Whether two tensors have the same bits, but for the payload of a NaN.
inline ::testing::AssertionResult same_elements(const ConstTensorView& actual,
                                                const ConstTensorView& expected) {
  const int64_t size = size_of(expected.dtype);
  const int64_t count = expected.size();
  for (int64_t index = 0; index < count; ++index) {
    if (std::memcmp(actual.data + index * size, expected.data + index * size, size) != 0 &&
        !(std::isnan(actual.get<double>(index)) && std::isnan(expected.get<double>(index)))) {
      return ::testing::AssertionFailure()
             << "element " << index << " of " << count << " is " << actual.get<double>(index)
             << ", not " << expected.get<double>(index);
    }
  }
  return ::testing::AssertionSuccess();
}

/// The same random bytes on the host and on a GPU. There they end their allocation, and start at a
/// random multiple of `alignment`, which by default is the size of an element.
class MirroredTensor {
 public:
  MirroredTensor(GpuTensors& tensors, DType dtype, const Shape& shape, const Strides& strides,
                 Rng& rng, int64_t alignment = 0)
      : tensors_(tensors),
        memory_(shape, strides, size_of(dtype), rng),
        host_(memory_.view(dtype)),
        device_(host_) {
    const int64_t step = alignment == 0 ? size_of(dtype) : alignment;
    const int64_t skew = rng.below(3) == 0 ? 0 : step * static_cast<int64_t>(rng.below(16));
    const std::span<std::byte> bytes = memory_.bytes();
    uploaded_ = tensors.upload({bytes.data(), DType::UInt8, {std::ssize(bytes)}}, skew);
    device_.data = uploaded_.data + (memory_.origin() - bytes.data());
  }

  /// Dense.
  MirroredTensor(GpuTensors& tensors, DType dtype, const Shape& shape, Rng& rng)
      : MirroredTensor(tensors, dtype, shape, dense_strides(shape, size_of(dtype)), rng) {}

  const MutableStridedView& host() const { return host_; }
  const MutableStridedView& device() const { return device_; }

  /// Whether both sides hold the same, between the elements too. `compared` is what the bytes are
  /// taken for, so a floating type lets NaNs differ.
  ::testing::AssertionResult agrees(DType compared = DType::UInt8) const {
    const Shape shape{uploaded_.size() / size_of(compared)};
    return same_elements({tensors_.download(uploaded_).data, compared, shape},
                         {memory_.bytes().data(), compared, shape});
  }

 private:
  GpuTensors& tensors_;
  StridedTensor memory_;
  MutableStridedView host_;
  MutableStridedView device_;
  TensorView uploaded_;
};

/// `view`, whose strides must be dense.
inline TensorView as_dense(const MutableStridedView& view) {
  return {view.data, view.dtype, view.shape};
}

/// One dtype of each size.
inline constexpr DType kDTypesBySize[] = {DType::UInt8, DType::Int16, DType::Float32, DType::Int64};

/// From `least` to `most`.
inline int64_t random_extent(Rng& rng, int64_t least, int64_t most) {
  return least + static_cast<int64_t>(rng.below(most - least + 1));
}

}  // namespace stoker::testing
