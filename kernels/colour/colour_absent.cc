// In a build without CUDA no `GpuContext` can be made, so these are linked but never reached.

#include <stoker/kernels/colour/colour_matrix.h>
#include <stoker/kernels/colour/equalize.h>

namespace stoker::kernels {

void run(GpuContext& /*gpu*/, std::span<const ColourMatrixTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

void run(GpuContext& /*gpu*/, std::span<const EqualizeTask> /*tasks*/) {
  throw InternalError("this Stoker was built without CUDA");
}

}  // namespace stoker::kernels
