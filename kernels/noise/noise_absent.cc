// In a build without CUDA no `GpuContext` can be made, so what is here is linked but never reached.

#include <stoker/kernels/noise/noise.h>

namespace stoker::kernels {

void run(GpuContext& /*gpu*/, std::span<const GaussianNoiseTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

void run(GpuContext& /*gpu*/, std::span<const ShotNoiseTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

void run(GpuContext& /*gpu*/, std::span<const SaltAndPepperTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

}  // namespace stoker::kernels
