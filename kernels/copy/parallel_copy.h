#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// How many threads a copy that writes `bytes` can keep busy. It is at least one.
int64_t copy_part_count(int64_t bytes);

/// Copies between views of the same shape, as `convert` does if their dtypes differ. A large copy
/// is shared with the free threads.
void parallel_copy(CpuContext& cpu, const StridedView& in, const MutableStridedView& out);

}  // namespace stoker::kernels
