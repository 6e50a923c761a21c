// In a build without CUDA no `GpuContext` can be made, so these are linked but never reached.

#include <stoker/kernels/boxes/encode_boxes.h>
#include <stoker/kernels/boxes/move_boxes.h>

namespace stoker::kernels {
namespace {

[[noreturn]] void absent() { throw InternalError("this Stoker was built without CUDA"); }

}  // namespace

void run(GpuContext& /*gpu*/, std::span<const EncodeBoxesTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const MoveBoxesTask> /*tasks*/) { absent(); }

}  // namespace stoker::kernels
