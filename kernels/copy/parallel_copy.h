#pragma once

#include <stoker/kernels/copy/copy_task.h>

namespace stoker::kernels {

/// Copies between views of the same shape, as `convert` does if their dtypes differ. A large copy
/// is shared with the free threads.
inline void parallel_copy(CpuContext& cpu, const StridedView& in, const MutableStridedView& out) {
  run(cpu, CopyTask{in, out});
}

}  // namespace stoker::kernels
