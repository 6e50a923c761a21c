// In a build without CUDA no `GpuContext` can be made, so these are linked but never reached.

#include <stoker/kernels/filter/correlate.h>
#include <stoker/kernels/filter/separable.h>

namespace stoker::kernels {

void run(GpuContext& /*gpu*/, std::span<const CorrelateTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

void run(GpuContext& /*gpu*/, std::span<const SeparableFilterTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

}  // namespace stoker::kernels
