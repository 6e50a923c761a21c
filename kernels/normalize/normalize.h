#pragma once

#include <stoker/kernels/context.h>

#include <optional>

namespace stoker::kernels {

/// The normalization of one sample, or of several that share their statistics.
struct NormalizeTask {
  /// They may differ in shape on the reduced axes.
  std::span<const ConstTensorView> in;
  /// One for each input, of its shape and any dtype.
  std::span<const TensorView> out;
  /// The inputs' shape, with 1 on every axis that the statistics are taken over.
  Shape kept;
  /// Each is on the host, has the rank of `kept` and broadcasts to it. If absent, it is computed in
  /// float64.
  std::optional<ConstTensorView> mean;
  std::optional<ConstTensorView> stddev;
  /// A computed variance is the sum of squares over (elements - ddof), or 0 unless that is
  /// positive.
  int64_t ddof = 0;
  /// Added to the variance, whether that is computed or given.
  double epsilon = 0;
  double scale = 1;
  double shift = 0;
  /// Write the output past the caches, which is faster if it will not be read soon.
  bool bypass_cache = false;

  /// Throws `ArgumentError` unless there is one output for each input.
  void check() const;
};

/// Writes scale * (element - mean) / stddev + shift, or `shift` where the deviation is 0. The
/// result does not depend on the number of threads.
void run(CpuContext& cpu, const NormalizeTask& task);

/// The same, but that statistics are added up in another order, which depends only on the task's
/// shapes and dtype. A task's inputs must have one dtype, and so must its outputs.
void run(GpuContext& gpu, std::span<const NormalizeTask> tasks);

}  // namespace stoker::kernels
