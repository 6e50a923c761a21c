#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/kernels/copy/copy_task.h>

namespace stoker::kernels {

/// Sets the elements of `out` that lie outside `kept`, a box within it that may be empty.
struct FillTask {
  MutableStridedView out;
  Box kept;
  /// Of the dtype of `out`: one element, or one for each index along `axis`.
  ConstTensorView values;
  int axis = -1;

  /// Visits the copies that the task comes to, which are at most two for each axis.
  void for_each_slab(FunctionRef<void(const CopyTask&)> visit) const;
};

void run(CpuContext& cpu, const FillTask& task);
void run(GpuContext& gpu, std::span<const FillTask> tasks);

}  // namespace stoker::kernels
