// In a build without CUDA no `GpuContext` can be made, so what is here is linked but never reached.

#include <stoker/kernels/jpeg_distortion/distortion.h>

namespace stoker::kernels {

void run(GpuContext& /*gpu*/, std::span<const JpegDistortionTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

}  // namespace stoker::kernels
