#pragma once

#include <stoker/kernels/paste/layers.h>

namespace stoker::kernels {

enum class EraseFill : uint8_t {
  Values,
  /// The mean of all of the input.
  Mean,
  /// Standard normal for floating-point dtypes, and uniform over all values for integers.
  Noise,
};

/// Copies `in` to `out`, which has its shape and dtype, and fills regions of it.
struct EraseTask {
  ConstTensorView in;
  TensorView out;
  /// On the host. They lie inside the tensors, and may be empty or overlap.
  std::span<const Box> regions;
  EraseFill fill = EraseFill::Values;
  /// For `Values`: like `in`, usually through strides of zero.
  StridedView values;
  /// For `Noise`.
  uint64_t key = 0;

  void check() const { LayersTask::check_count(std::ssize(regions)); }
};

void run(CpuContext& cpu, const EraseTask& task);
void run(GpuContext& gpu, std::span<const EraseTask> tasks);

}  // namespace stoker::kernels
