#pragma once

#include <stoker/core/tensor_view.h>

namespace stoker::kernels {

/// One number each for depth, height and width.
template <class T>
using PerAxis = std::array<T, 3>;

/// Dense volumes that lie back to back and are filtered alike. An image is a volume of depth 1, and
/// channel-first data has a volume for each channel.
template <class Byte>
struct BasicPlanes {
  Byte* data = nullptr;
  DType dtype = DType::UInt8;
  int64_t count = 1;
  PerAxis<int64_t> extents = {1, 1, 1};
  int64_t channels = 1;

  int64_t row_size() const { return extents[2] * channels; }
  int64_t size() const { return count * extents[0] * extents[1] * row_size(); }

  Byte* row(int64_t volume, int64_t z, int64_t y) const {
    return data + ((volume * extents[0] + z) * extents[1] + y) * row_size() * size_of(dtype);
  }
};

using Planes = BasicPlanes<std::byte>;
using ConstPlanes = BasicPlanes<const std::byte>;

}  // namespace stoker::kernels
