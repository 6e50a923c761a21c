// In a build without CUDA no `GpuContext` can be made, so these are linked but never reached.

#include <stoker/kernels/audio/resample.h>
#include <stoker/kernels/dsp/decibels.h>
#include <stoker/kernels/dsp/preemphasis.h>
#include <stoker/kernels/dsp/project.h>
#include <stoker/kernels/dsp/silence.h>
#include <stoker/kernels/dsp/spectrum.h>

namespace stoker::kernels {
namespace {

[[noreturn]] void absent() { throw InternalError("this Stoker was built without CUDA"); }

}  // namespace

void audio::run(GpuContext& /*gpu*/, std::span<const ResamplingTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const DecibelsTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const LoudRegionTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const PreemphasisTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const ProjectTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const SpectrogramTask> /*tasks*/) { absent(); }

}  // namespace stoker::kernels
