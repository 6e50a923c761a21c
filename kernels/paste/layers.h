#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/kernels/copy/copy_task.h>

namespace stoker::kernels {

/// Something to copy, as `CopyTask` does, and where its first element goes.
struct PastedLayer {
  StridedView source;
  Coordinates start;
};

/// Copies layers into `out`, later ones over earlier ones. The first covers it, and all lie inside.
struct LayersTask {
  /// On a GPU, not counting the first. Finding what shows of each takes more than linear time.
  static constexpr int64_t kMostOnGpu = 1024;

  /// On the host.
  std::span<const PastedLayer> layers;
  TensorView out;

  void check() const { check_count(std::ssize(layers) - 1); }
  static void check_count(int64_t count);

  /// Visits copies that together write each element of `out` once.
  void for_each_visible_part(FunctionRef<void(const CopyTask&)> visit) const;
};

void run(CpuContext& cpu, const LayersTask& task);
void run(GpuContext& gpu, std::span<const LayersTask> tasks);

}  // namespace stoker::kernels
