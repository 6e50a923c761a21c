// In a build without CUDA no `GpuContext` can be made, so these are linked but never reached.

#include <stoker/kernels/paste/fill_noise.h>
#include <stoker/kernels/paste/grid.h>

namespace stoker::kernels {

void run(GpuContext& /*gpu*/, std::span<const FillNoiseTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

void run(GpuContext& /*gpu*/, std::span<const ZeroGridTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

}  // namespace stoker::kernels
