// In a build without CUDA no `GpuContext` can be made, so these are linked but never reached.

#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/fill.h>
#include <stoker/kernels/copy/join.h>
#include <stoker/kernels/crop_normalize/crop_normalize.h>
#include <stoker/kernels/elementwise/evaluate.h>
#include <stoker/kernels/elementwise/fit.h>
#include <stoker/kernels/jpeg/gpu/decode.h>
#include <stoker/kernels/lookup/lookup.h>
#include <stoker/kernels/normalize/normalize.h>
#include <stoker/kernels/pad/pad.h>
#include <stoker/kernels/reduce/reduce.h>
#include <stoker/kernels/resample/resample.h>

namespace stoker::kernels {
namespace {

[[noreturn]] void absent() { throw InternalError("this Stoker was built without CUDA"); }

}  // namespace

void run(GpuContext& /*gpu*/, std::span<const CopyTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const CropNormalizeTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const EvaluateTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const FillTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const FitTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const JoinTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const LookupTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const MarkLabelsTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const NormalizeTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const PadTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const ReduceTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const ResampleTask> /*tasks*/) { absent(); }
void jpeg::run(GpuContext& /*gpu*/, std::span<const PacketTask> /*tasks*/) { absent(); }

}  // namespace stoker::kernels
