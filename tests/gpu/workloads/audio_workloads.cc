#include <stoker/kernels/audio/resample.h>
#include <stoker/kernels/dsp/decibels.h>
#include <stoker/kernels/dsp/preemphasis.h>
#include <stoker/kernels/dsp/project.h>
#include <stoker/kernels/dsp/silence.h>
#include <stoker/kernels/dsp/spectrum.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

namespace dsp = kernels::dsp;

/// `make(in, out)` is the task for a float32 sample of from `least` to twice as many frames.
template <class OutShape, class Make>
GpuJob audio_job(GpuTensors& tensors, int samples, const Shape& least, OutShape out_shape,
                 Make make) {
  Shape most = least;
  most[most.rank() - 1] *= 2;
  std::vector<Shape> shapes = ragged_shapes(samples, least, most);
  const std::vector<TensorView> in = tensors.noise_batch(DType::Float32, shapes);
  std::ranges::transform(shapes, shapes.begin(), out_shape);
  const std::vector<TensorView> out = tensors.allocate_batch(DType::Float32, shapes);
  std::vector<decltype(make(in[0], out[0]))> tasks;
  std::ranges::transform(in, out, std::back_inserter(tasks), make);
  return {total_bytes(in) + total_bytes(out), [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

GpuJob preemphasis_job(GpuTensors& tensors, int samples) {
  return audio_job(tensors, samples, {16000}, std::identity(),
                   [](const TensorView& in, const TensorView& out) {
                     return dsp::PreemphasisTask{in, 0.97F, 0, out};
                   });
}

GpuJob silence_job(GpuTensors& tensors, int samples) {
  return audio_job(
      tensors, samples, {16000}, [](const Shape&) { return Shape{2}; },
      [](const TensorView& in, const TensorView& out) {
        auto* const region = reinterpret_cast<int32_t*>(out.data);
        return dsp::LoudRegionTask{in, 2048, 1e-6, 0, region, region + 1};
      });
}

template <int64_t kLength, int64_t kStep>
GpuJob spectrogram_job(GpuTensors& tensors, int samples) {
  static const std::vector<float> kWindow(kLength, 0.5F);
  return audio_job(
      tensors, samples, {8000},
      [](const Shape& in) { return Shape{kLength / 2 + 1, in[0] / kStep + 1}; },
      [](const TensorView& in, const TensorView& out) {
        return dsp::SpectrogramTask{
            in.values<float>(), {-kLength / 2, kStep, true}, kWindow, {kLength, false}, false, out};
      });
}

GpuJob mel_job(GpuTensors& tensors, int samples) {
  return audio_job(
      tensors, samples, {257, 60}, [](const Shape& in) { return Shape{80, in[1]}; },
      [](const TensorView& in, const TensorView& out) {
        return dsp::ProjectTask{in, 0, dsp::MelFilters{8000, 0, 8000, dsp::MelScale::Slaney, true},
                                out};
      });
}

GpuJob decibels_job(GpuTensors& tensors, int samples) {
  return audio_job(tensors, samples, {80, 150}, std::identity(),
                   [](const TensorView& in, const TensorView& out) {
                     return dsp::DecibelsTask{
                         in.values<float>(), {10, -80}, 0, out.values<float>().data()};
                   });
}

GpuJob audio_resample_job(GpuTensors& tensors, int samples) {
  return audio_job(
      tensors, samples, {4000}, [](const Shape& in) { return Shape{in[0] / 3}; },
      [](const TensorView& in, const TensorView& out) {
        return kernels::audio::ResamplingTask{in, {3, 1, 0}, out};
      });
}

const bool kAudioAdded = add_workloads({
    {"Audio, pre-emphasis", Workload::Access::Any, preemphasis_job},
    {"Audio, non-silent region", Workload::Access::Any, silence_job},
    {"Audio, spectrogram of 512", Workload::Access::Any, spectrogram_job<512, 256>},
    {"Audio, spectrogram of 8192", Workload::Access::Any, spectrogram_job<8192, 8192>},
    {"Audio, 80 mel filters", Workload::Access::Any, mel_job},
    {"Audio, decibels below the peak", Workload::Access::Any, decibels_job},
    {"Audio, resampling to a third, quality 0", Workload::Access::Any, audio_resample_job},
});

}  // namespace
}  // namespace stoker::testing
