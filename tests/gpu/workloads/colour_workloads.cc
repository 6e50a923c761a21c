#include <stoker/kernels/colour/colour_matrix.h>
#include <stoker/kernels/colour/equalize.h>
#include <stoker/kernels/jpeg_distortion/distortion.h>
#include <stoker/kernels/noise/noise.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

/// A job with the task `make(in, out)` for each of some uint8 RGB images. It reads the input and
/// writes the output, and moves `more_passes` times the input's bytes besides.
template <class Make>
GpuJob pixel_job(GpuTensors& tensors, int samples, DType out_dtype, int more_passes, Make make) {
  const std::vector<Shape> shapes = ragged_shapes(samples, {130, 130, 3}, {200, 200, 3});
  const std::vector<TensorView> in = tensors.noise_batch(DType::UInt8, shapes);
  const std::vector<TensorView> out = tensors.allocate_batch(out_dtype, shapes);
  std::vector<decltype(make(in[0], out[0]))> tasks;
  tasks.reserve(samples);
  for (int sample = 0; sample < samples; ++sample) {
    tasks.push_back(make(in[sample], out[sample]));
  }
  return {(1 + more_passes) * total_bytes(in) + total_bytes(out),
          [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

template <DType kOut>
GpuJob colour_matrix_job(GpuTensors& tensors, int samples) {
  return pixel_job(tensors, samples, kOut, 0, [](const TensorView& in, const TensorView& out) {
    return kernels::ColourMatrixTask{in, out, {{{{1, 0.5, 0}, {0, 1, 0.5}, {0.5, 0, 1}}}, {}}};
  });
}

GpuJob equalize_job(GpuTensors& tensors, int samples) {
  return pixel_job(tensors, samples, DType::UInt8, 1, [](const auto& in, const TensorView& out) {
    return kernels::EqualizeTask{reinterpret_cast<const uint8_t*>(in.data),
                                 out.values<uint8_t>().data(), out.size() / 3, 3};
  });
}

GpuJob gaussian_noise_job(GpuTensors& tensors, int samples) {
  return pixel_job(tensors, samples, DType::UInt8, 0, [](const auto& in, const TensorView& out) {
    return kernels::GaussianNoiseTask{in, out, 1, 0, 10};
  });
}

GpuJob shot_noise_job(GpuTensors& tensors, int samples) {
  return pixel_job(tensors, samples, DType::UInt8, 0, [](const auto& in, const TensorView& out) {
    return kernels::ShotNoiseTask{in, out, 1, 8};
  });
}

GpuJob salt_and_pepper_job(GpuTensors& tensors, int samples) {
  constexpr uint32_t kShare = kernels::SaltAndPepperTask::kDraws / 40;
  GpuJob job = pixel_job(tensors, samples, DType::UInt8, 0, [](const auto&, TensorView out) {
    out.shape = {out.size() / 3, 3, 1};
    return kernels::SaltAndPepperTask{out, 1, kShare, 2 * kShare, 255, 0};
  });
  job.least_bytes /= 40;  // It reads nothing, and writes one pixel in 20.
  return job;
}

GpuJob jpeg_distortion_job(GpuTensors& tensors, int samples) {
  return pixel_job(tensors, samples, DType::UInt8, 1, [](const auto& in, const TensorView& out) {
    return kernels::JpegDistortionTask{reinterpret_cast<const uint8_t*>(in.data),
                                       out.values<uint8_t>().data(), static_cast<int>(out.shape[0]),
                                       static_cast<int>(out.shape[1]), 50};
  });
}

const bool kColourAdded = add_workloads({
    {"Colour matrix, ragged uint8 to uint8", Workload::Access::Vectorized,
     colour_matrix_job<DType::UInt8>},
    {"Colour matrix, ragged uint8 to float32", Workload::Access::Vectorized,
     colour_matrix_job<DType::Float32>},
    {"Equalize, ragged RGB", Workload::Access::Vectorized, equalize_job},
    {"JPEG distortion, ragged RGB", Workload::Access::Any, jpeg_distortion_job},
    {"Noise, Gaussian, ragged uint8", Workload::Access::Lean, gaussian_noise_job},
    {"Noise, salt and pepper, ragged RGB", Workload::Access::Any, salt_and_pepper_job},
    {"Noise, shot, ragged uint8", Workload::Access::Lean, shot_noise_job},
});

}  // namespace
}  // namespace stoker::testing
