// In a build without CUDA no `GpuContext` can be made, so this is linked but never reached.

#include <stoker/kernels/mixup/mixup.h>

namespace stoker::kernels {

void run(GpuContext& /*gpu*/, std::span<const MixupTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

}  // namespace stoker::kernels
