#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

// The noise at an element depends only on `key` and the element's place, and has the same bits on
// every device. On a GPU the tasks of one call share their dtype, which is never bool.

namespace stoker::kernels {

/// Adds a normal number to each element. `in` and `out` have the same shape and dtype.
struct GaussianNoiseTask {
  ConstTensorView in;
  TensorView out;
  uint64_t key;
  float mean;
  float stddev;
};

void run(CpuContext& cpu, const GaussianNoiseTask& task);
void run(GpuContext& gpu, std::span<const GaussianNoiseTask> tasks);

/// Turns each element `x` into `factor` times a Poisson number with the mean `max(x / factor, 0)`.
/// `in` and `out` have the same shape and dtype, and `factor` is not zero.
struct ShotNoiseTask {
  ConstTensorView in;
  TensorView out;
  uint64_t key;
  float factor;
};

void run(CpuContext& cpu, const ShotNoiseTask& task);
void run(GpuContext& gpu, std::span<const ShotNoiseTask> tasks);

/// Overwrites all channels of some pixels, and leaves the rest.
struct SaltAndPepperTask {
  /// Each pixel draws a number below this.
  static constexpr uint32_t kDraws = uint32_t{1} << 31;

  /// It has three axes, and the channels lie along the second.
  TensorView image;
  uint64_t key;
  /// Draws below the first give salt, and the others below the second give pepper.
  uint32_t salt_below;
  uint32_t pepper_below;
  /// Each starts with the bytes of one element.
  uint64_t salt;
  uint64_t pepper;

  int64_t pixels() const { return image.size() == 0 ? 0 : image.shape[0] * image.shape[2]; }
};

void run(CpuContext& cpu, const SaltAndPepperTask& task);
void run(GpuContext& gpu, std::span<const SaltAndPepperTask> tasks);

}  // namespace stoker::kernels
