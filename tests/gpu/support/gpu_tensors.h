#pragma once

#include <stoker/kernels/gpu/context.h>

#include <vector>

namespace stoker::testing {

/// Tensors for GPU kernels, which last as long as this does. Each call is one allocation of exactly
/// the size asked for, so that an access past either end is seen.
class GpuTensors {
 public:
  /// `gpu` must be in a turn while this is used.
  explicit GpuTensors(GpuContext& gpu) : gpu_(gpu) {}

  /// Uninitialized, and `skew` elements past an aligned address.
  TensorView allocate(DType dtype, const Shape& shape, int64_t skew = 0);
  /// Uninitialized and back to back, as in a pipeline.
  std::vector<TensorView> allocate_batch(DType dtype, std::span<const Shape> shapes);
  /// The same, holding seeded noise from 1 to 100.
  std::vector<TensorView> noise_batch(DType dtype, std::span<const Shape> shapes);

  TensorView upload(const ConstTensorView& host, int64_t skew = 0);
  /// A copy on the host, once the queued work is done. Throws what its kernels reported.
  TensorView download(const ConstTensorView& device);

  /// Waits for the queued work, and throws what its kernels reported.
  void finish();

 private:
  std::byte* keep(Buffer memory);

  GpuContext& gpu_;
  std::vector<Buffer> kept_;
};

}  // namespace stoker::testing
