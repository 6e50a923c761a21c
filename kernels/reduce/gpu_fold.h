#pragma once

#include <stoker/kernels/reduce/fold_stage.h>

namespace stoker::kernels {

/// Samples whose elements meet in one set of groups.
struct FoldJob {
  /// At least one. They may differ in shape on the reduced axes.
  std::span<const ConstTensorView> samples;
  /// Must fit every sample, and have some elements.
  const Shape* kept;
  int64_t group_size;
  /// Where its centers start.
  int64_t first_group;
  /// Where its results start, in bytes from `FoldResults::data`.
  int64_t result_offset;
};

/// The reduction of a batch on a GPU, in one launch for each stage: one for each run of adjacent
/// reduced axes, innermost first, and one more where such a run is too long for a block. Each
/// result depends only on its job's shapes and elements.
class GpuFold {
 public:
  /// Plans and stages, but launches nothing. All samples have one dtype, and there is some job.
  /// Partial totals are of `total_dtype`, and results have `result_bytes` each.
  GpuFold(GpuContext& gpu, std::span<const FoldJob> jobs, DType total_dtype, int64_t result_bytes);

  /// May be called many times in the same turn. Partial totals are in the scratchpad meanwhile.
  void run(Fold fold, const double* centers, const FoldResults& results) const;

 private:
  struct Level {
    const FoldStage* stages;
    TileMap tiles;
  };

  GpuContext& gpu_;
  const std::byte* in_;
  DType dtype_;
  DType total_dtype_;
  int64_t partial_bytes_ = 0;
  std::vector<Level> levels_;
};

/// Values on the device that broadcast to the groups of a job.
struct GroupValues {
  ConstTensorView values;
  const Shape* kept;
};

/// As `broadcast_to_groups` for each of `all`, whose groups follow each other in `out`.
void broadcast_to_groups(GpuContext& gpu, std::span<const GroupValues> all, double* out);

/// How many bytes `to` lies after `from`, which may be in another allocation.
inline int64_t byte_distance(const std::byte* from, const std::byte* to) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from));
}

/// Calls `visit` with each longest run of tasks that are `alike` the first of it.
template <class Task, class Alike, class Visit>
void for_each_run(std::span<const Task> tasks, const Alike& alike, const Visit& visit) {
  while (!tasks.empty()) {
    size_t count = 1;
    while (count < tasks.size() && alike(tasks[0], tasks[count])) {
      ++count;
    }
    visit(tasks.first(count));
    tasks = tasks.subspan(count);
  }
}

}  // namespace stoker::kernels
