#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/filter/planes.h>

namespace stoker::kernels {

/// An odd number of weights on the host, centred on the output. It reaches no further from its
/// centre than the axis has other elements, which `fit_window` sees to.
using FilterWindow = std::span<const float>;

/// The window that does on an axis of `extent` what the odd number of `weights` would, however many
/// times they reach across it. It is allocated from `storage`.
FilterWindow fit_window(std::span<const double> weights, int64_t extent, Scratchpad& storage);

/// Sets `out` to a sum of terms, each of which is `in` correlated with a window along every axis.
/// Borders are `PadMode::Reflect`. Sums are float32, and are converted as `convert` does.
struct SeparableFilterTask {
  static constexpr int kMostTerms = 3;
  static constexpr float kOne = 1;
  static constexpr PerAxis<FilterWindow> kIdentity = {
      FilterWindow(&kOne, 1), FilterWindow(&kOne, 1), FilterWindow(&kOne, 1)};

  ConstPlanes in;
  /// Of the shape of `in`.
  Planes out;
  int term_count = 1;
  std::array<PerAxis<FilterWindow>, kMostTerms> terms = {kIdentity, kIdentity, kIdentity};

  bool filters_depth(int term) const { return terms[term][0].size() > 1 || terms[term][0][0] != 1; }
};

void run(CpuContext& cpu, const SeparableFilterTask& task);
void run(GpuContext& gpu, std::span<const SeparableFilterTask> tasks);

}  // namespace stoker::kernels
