// In a build without CUDA no `GpuContext` can be made, so these are linked but never reached.

#include <stoker/kernels/audio/resample.h>
#include <stoker/kernels/boxes/encode_boxes.h>
#include <stoker/kernels/boxes/move_boxes.h>
#include <stoker/kernels/colour/colour_matrix.h>
#include <stoker/kernels/colour/equalize.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/fill.h>
#include <stoker/kernels/copy/join.h>
#include <stoker/kernels/crop_normalize/crop_normalize.h>
#include <stoker/kernels/dsp/decibels.h>
#include <stoker/kernels/dsp/preemphasis.h>
#include <stoker/kernels/dsp/project.h>
#include <stoker/kernels/dsp/silence.h>
#include <stoker/kernels/dsp/spectrum.h>
#include <stoker/kernels/elementwise/evaluate.h>
#include <stoker/kernels/elementwise/fit.h>
#include <stoker/kernels/filter/correlate.h>
#include <stoker/kernels/filter/separable.h>
#include <stoker/kernels/jpeg/gpu/decode.h>
#include <stoker/kernels/jpeg_distortion/distortion.h>
#include <stoker/kernels/lookup/lookup.h>
#include <stoker/kernels/mixup/mixup.h>
#include <stoker/kernels/noise/noise.h>
#include <stoker/kernels/normalize/normalize.h>
#include <stoker/kernels/pad/pad.h>
#include <stoker/kernels/paste/fill_noise.h>
#include <stoker/kernels/paste/grid.h>
#include <stoker/kernels/points/points.h>
#include <stoker/kernels/reduce/reduce.h>
#include <stoker/kernels/resample/resample.h>
#include <stoker/kernels/warp/warp.h>

namespace stoker::kernels {
namespace {

[[noreturn]] void absent() { throw InternalError("this Stoker was built without CUDA"); }

}  // namespace

void run(GpuContext& /*gpu*/, std::span<const ColourMatrixTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const CopyTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const CorrelateTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const CropNormalizeTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const EncodeBoxesTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const EqualizeTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const EvaluateTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const FillNoiseTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const FillTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const FitTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const GaussianNoiseTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const JoinTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const JpegDistortionTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const LookupTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const MarkLabelsTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const MixupTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const MoveBoxesTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const NormalizeTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const PadTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const ReduceTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const ResampleTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const SaltAndPepperTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const SeparableFilterTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const ShotNoiseTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const TransformPointsTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const WarpTask> /*tasks*/) { absent(); }
void run(GpuContext& /*gpu*/, std::span<const ZeroGridTask> /*tasks*/) { absent(); }
void audio::run(GpuContext& /*gpu*/, std::span<const ResamplingTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const DecibelsTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const LoudRegionTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const PreemphasisTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const ProjectTask> /*tasks*/) { absent(); }
void dsp::run(GpuContext& /*gpu*/, std::span<const SpectrogramTask> /*tasks*/) { absent(); }
void jpeg::run(GpuContext& /*gpu*/, std::span<const PacketTask> /*tasks*/) { absent(); }

}  // namespace stoker::kernels
