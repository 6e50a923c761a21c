#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// A copy between views of the same shape, which converts as `convert` does if their dtypes differ.
/// Strides may be negative, and those of `in` zero. Elements need no alignment unless they are
/// converted. Those of `out` must not overlap each other or the input.
struct CopyTask {
  StridedView in;
  MutableStridedView out;
};

/// How many threads a copy that writes `bytes` can keep busy. It is at least one.
int64_t copy_part_count(int64_t bytes);

/// A large copy is shared with the free threads.
void run(CpuContext& cpu, const CopyTask& task);
void run(GpuContext& gpu, std::span<const CopyTask> tasks);

}  // namespace stoker::kernels
