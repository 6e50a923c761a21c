#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/reduce/gpu_fold.h>
#include <stoker/kernels/reduce/moments.h>

namespace stoker::kernels {
namespace {

// Sorts the stages of jobs into levels, each of which reads what those before it wrote.
class StagePlanner {
 public:
  StagePlanner(GpuContext& gpu, const ConstTensorView& first, int64_t total_bytes,
               int64_t result_bytes)
      : gpu_(gpu),
        in_(first.data),
        in_bytes_(size_of(first.dtype)),
        total_bytes_(total_bytes),
        result_bytes_(result_bytes) {}

  void add(const FoldJob& job) {
    const Target results{job.result_offset, job.group_size};
    if (job.samples.size() == 1) {
      add_sample(job, job.samples[0], results);
      return;
    }
    // Each sample's totals become one row of a segment.
    const Segments rows{1, std::ssize(job.samples), job.kept->volume()};
    Source totals{0, allocate(rows.rows * rows.columns)};
    for (int64_t index = 0; index < rows.rows; ++index) {
      const Target row{totals.offset + index * rows.columns * total_bytes_};
      totals.level = std::max(totals.level, add_sample(job, job.samples[index], row).level);
    }
    add_axis(totals, rows, &results);
  }

  int64_t element_bytes(size_t level) const { return level == 0 ? in_bytes_ : total_bytes_; }

  std::vector<std::vector<FoldStage>> levels;
  int64_t partial_bytes = 0;

 private:
  struct Source {
    size_t level = 0;
    int64_t offset = 0;
    int64_t first_group = 0;
  };

  struct Target {
    int64_t offset = 0;
    int64_t group_size = FoldStage::kPartial;
  };

  int64_t allocate(int64_t totals) {
    return std::exchange(partial_bytes, partial_bytes + totals * total_bytes_);
  }

  Source add_sample(const FoldJob& job, const ConstTensorView& sample, const Target& target) {
    Source source{0, byte_distance(in_, sample.data), job.first_group};
    if (std::ranges::count(sample.shape, 0) > 0) {
      return add_axis(source, {job.kept->volume(), 0, 1}, &target);
    }
    const ReducePlan plan(sample.shape, *job.kept);
    if (plan.size > INT32_MAX) {
      check_gpu_sample_size(sample.shape);
    }
    Segments segments = find_segments(gpu_, plan);
    for (int axis = last_reduced_axis(plan) - 2; axis > 0; axis -= 2) {
      source = add_axis(source, segments, nullptr);
      const int64_t rows = plan.axes[axis].extent;
      const int64_t kept = plan.axes[axis + 1].extent;
      segments = {segments.count / (rows * kept), rows, segments.columns * kept};
    }
    return add_axis(source, segments, &target);
  }

  // Folds the rows into `target`, or if that is null into partial totals. Returns where they are.
  Source add_axis(Source source, Segments segments, const Target* target) {
    for (;;) {
      levels.resize(std::max(levels.size(), source.level + 1));
      std::vector<FoldStage>& stages = levels[source.level];
      const bool is_as_before = !stages.empty() && stages.back().geometry.rows == segments.rows &&
                                stages.back().geometry.columns == segments.columns;
      const FoldGeometry geometry =
          is_as_before ? stages.back().geometry
                       : FoldGeometry(segments.rows, segments.columns, element_bytes(source.level));
      const int64_t parts = geometry.parts.divisor();
      const Target out = parts == 1 && target != nullptr
                             ? *target
                             : Target{allocate(segments.count * parts * segments.columns)};
      const FoldStage stage{.in = source.offset,
                            .out = out.offset,
                            .first_group = source.first_group,
                            .group_size = out.group_size,
                            .outer_axes = segments.outer_axes,
                            .segments = static_cast<uint32_t>(segments.count),
                            .geometry = geometry};
      if (is_as_before && continues(stages.back(), stage, source.level)) {
        stages.back().segments += stage.segments;
      } else {
        stages.push_back(stage);
      }
      source = {source.level + 1, out.offset};
      if (parts == 1) {
        return source;
      }
      segments = {segments.count, parts, segments.columns};
    }
  }

  // Whether two stages of one geometry can be one, so that small samples share blocks.
  bool continues(const FoldStage& last, const FoldStage& next, size_t level) const {
    const FoldGeometry& geometry = last.geometry;
    const int64_t groups = int64_t{last.segments} * geometry.columns;
    const int64_t out_bytes = last.group_size == FoldStage::kPartial ? total_bytes_ : result_bytes_;
    return next.in == last.in + groups * geometry.rows * element_bytes(level) &&
           next.out == last.out + groups * geometry.parts.divisor() * out_bytes &&
           (level > 0 || next.first_group == last.first_group + groups) &&
           next.group_size == last.group_size && last.outer_axes == nullptr &&
           next.outer_axes == nullptr && int64_t{last.units()} + next.units() <= INT32_MAX;
  }

  GpuContext& gpu_;
  const std::byte* in_;
  int64_t in_bytes_;
  int64_t total_bytes_;
  int64_t result_bytes_;
};

}  // namespace

GpuFold::GpuFold(GpuContext& gpu, std::span<const FoldJob> jobs, DType total_dtype,
                 int64_t result_bytes)
    : gpu_(gpu),
      in_(jobs[0].samples[0].data),
      dtype_(jobs[0].samples[0].dtype),
      total_dtype_(total_dtype) {
  StagePlanner planner(gpu, jobs[0].samples[0], size_of(total_dtype), result_bytes);
  for (const FoldJob& job : jobs) {
    planner.add(job);
  }
  partial_bytes_ = planner.partial_bytes;
  for (std::vector<FoldStage>& stages : planner.levels) {
    const TileMap tiles = split_into_tiles(gpu, stages, planner.element_bytes(levels_.size()));
    levels_.push_back({gpu.upload(stages), tiles});
  }
}

void GpuFold::run(Fold fold, const double* centers, const FoldResults& results) const {
  const Scratchpad::Scope scope(gpu_.scratchpad());
  std::byte* partials = gpu_.scratchpad().allocate_bytes(partial_bytes_);
  FoldLaunch how{fold, dtype_, in_, centers, partials, results};
  const bool is_centered = fold == Fold::Deviations || fold == Fold::SquaredDeviations;
  for (const Level& level : levels_) {
    launch_fold(gpu_, level.stages, level.tiles, how);
    how = {is_centered ? Fold::Sum : fold, total_dtype_, partials, nullptr, partials, results};
  }
}

void broadcast_to_groups(GpuContext& gpu, std::span<const GroupValues> all, double* out) {
  std::vector<CopyTask> copies;
  const auto add_copy = [&](const ConstTensorView& values, const Shape& kept) {
    copies.push_back({broadcast_view(values, kept),
                      TensorView{reinterpret_cast<std::byte*>(out), DType::Float64, kept}});
    out += kept.volume();
  };
  // Values that need no broadcasting, and lie back to back, take one copy.
  ConstTensorView run{nullptr, DType::Float64, {0}};
  const auto end_run = [&] {
    if (run.shape[0] > 0) {
      add_copy(run, run.shape);
    }
    run.shape[0] = 0;
  };
  for (const auto& [values, kept] : all) {
    if (values.shape != *kept) {
      end_run();
      add_copy(values, *kept);
      continue;
    }
    const int64_t count = values.size();
    if (values.dtype != run.dtype || values.data != run.data + run.shape[0] * size_of(run.dtype) ||
        run.shape[0] + count > INT32_MAX) {
      end_run();
      run.data = values.data;
      run.dtype = values.dtype;
    }
    run.shape[0] += count;
  }
  end_run();
  kernels::run(gpu, copies);
}

}  // namespace stoker::kernels
