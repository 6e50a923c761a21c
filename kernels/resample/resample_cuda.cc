// Splits each sample's resampling into passes, and launches those of all samples together.

#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/gpu/tile_map.h>
#include <stoker/kernels/resample/gpu_passes.h>
#include <stoker/kernels/resample/resample.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace stoker::kernels {
namespace {

using Extents = std::array<int32_t, Volumes::kRank>;

/// The axis of `Volumes` that `axis` of a tensor is part of.
int volumes_axis(const Resampling& resampling, int axis) {
  const int width_axis = resampling.first_axis() + resampling.axis_count() - 1;
  return axis < resampling.first_axis()
             ? Volumes::kFrames
             : std::min<int>(Volumes::kWidth + axis - width_axis, Volumes::kChannels);
}

Extents extents_of(const Resampling& resampling, const Shape& shape) {
  Extents extents = {1, 1, 1, 1, 1};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    extents[volumes_axis(resampling, axis)] *= static_cast<int32_t>(shape[axis]);
  }
  return extents;
}

Volumes dense_volumes(const std::byte* data, DType dtype, const Extents& extents) {
  Volumes volumes = {data, dtype, extents};
  int32_t stride = 1;
  for (int axis = Volumes::kRank - 1; axis >= 0; --axis) {
    volumes.strides[axis] = stride;
    stride *= extents[axis];
  }
  return volumes;
}

/// Nothing if the strides or the alignment of `view` are not those of a `Volumes`.
std::optional<Volumes> as_volumes(const Resampling& resampling, const StridedView& view) {
  const int64_t size = size_of(view.dtype);
  Volumes volumes = dense_volumes(view.data, view.dtype, extents_of(resampling, view.shape));
  Extents merged = {1, 1, 1, 1, 1};
  int64_t reach = 0;
  bool fits = reinterpret_cast<uintptr_t>(view.data) % size == 0;
  for (int axis = view.shape.rank() - 1; axis >= 0; --axis) {
    if (view.shape[axis] == 1) {
      continue;
    }
    const int part = volumes_axis(resampling, axis);
    if (part < Volumes::kWidth && merged[part] == 1) {
      volumes.strides[part] = static_cast<int32_t>(view.strides[axis] / size);
    }
    const int64_t stride = int64_t{volumes.strides[part]} * merged[part];
    fits = fits && stride >= 0 && view.strides[axis] == stride * size;
    reach += stride * (view.shape[axis] - 1);
    merged[part] *= static_cast<int32_t>(view.shape[axis]);
  }
  return fits && reach < INT32_MAX ? std::optional(volumes) : std::nullopt;
}

class BatchPlan {
 public:
  BatchPlan(GpuContext& gpu, size_t samples) : gpu_(gpu) {
    tabulations_.reserve(2 * samples);
    rounds_[0].planes.reserve(samples);
  }

  void add(const ResampleTask& task) {
    const Resampling& resampling = *task.resampling;
    Volumes in = readable_input(task);
    const Extents wanted = extents_of(resampling, task.out.shape);

    std::array<DeviceTaps, Volumes::kRank> taps;
    std::array<int, Resampling::kMaxAxes> axes{};
    const int count = resampling.axis_count();
    for (int i = 0; i < count; ++i) {
      axes[i] = volumes_axis(resampling, resampling.first_axis() + i);
      taps[axes[i]] = tabulate(resampling.filter(i), out_run(task, i));
    }
    std::optional<PlaneTiling> tiling;
    if (!resampling.prefers_width_first()) {
      tiling = tile_plane(resampling.filter(count - 1), out_run(task, count - 1),
                          in.extents[Volumes::kWidth], wanted[Volumes::kHeight],
                          wanted[Volumes::kChannels]);
    }

    // With tiles, the height's pass takes in the width. Passes that shrink go first, so that
    // nothing in between is larger than both the input and the output.
    const std::span passes = std::span(axes).first(tiling ? count - 1 : count);
    const auto after = [&](int axis) {
      Extents extents = in.extents;
      extents[axis] = wanted[axis];
      if (tiling && axis == Volumes::kHeight) {
        extents[Volumes::kWidth] = wanted[Volumes::kWidth];
      }
      return extents;
    };
    for (size_t round = 0; round < passes.size(); ++round) {
      const auto next = std::ranges::min_element(passes.subspan(round), {},
                                                 [&](int axis) { return volume(after(axis)); });
      std::swap(passes[round], *next);
      const int axis = passes[round];
      const Extents extents = after(axis);
      const bool is_last = round + 1 == passes.size();
      std::byte* out = is_last ? task.out.data
                               : gpu_.scratchpad().tensor(DType::Float32, {volume(extents)}).data;
      const DType dtype = is_last ? task.out.dtype : DType::Float32;
      if (tiling && axis == Volumes::kHeight) {
        rounds_[round].planes.push_back({in, out, dtype, wanted[axis], wanted[Volumes::kWidth],
                                         taps[axis], taps[Volumes::kWidth], *tiling});
      } else {
        rounds_[round].axes.push_back({in, out, dtype, axis, wanted[axis], taps[axis]});
      }
      in = dense_volumes(out, dtype, extents);
    }
  }

  void launch() const {
    if (tabulations_.empty()) {
      return;
    }
    std::vector<StagedLaunch> launches = {stage_tabulations(gpu_, tabulations_)};
    for (const Round& round : rounds_) {
      if (!round.planes.empty()) {
        launches.push_back(stage_plane_passes(gpu_, round.planes));
      }
      if (!round.axes.empty()) {
        launches.push_back(stage_axis_passes(gpu_, round.axes));
      }
    }
    if (!copies_.empty()) {
      run(gpu_, std::span(copies_));
    }
    for (const StagedLaunch& staged : launches) {
      staged();
    }
  }

 private:
  /// The first, second or third pass of every sample that has one.
  struct Round {
    std::vector<PlanePass> planes;
    std::vector<AxisPass> axes;
  };

  static int64_t volume(const Extents& extents) {
    return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
  }

  static Run out_run(const ResampleTask& task, int index) {
    const int axis = task.resampling->first_axis() + index;
    return {task.out_box.start[axis], task.out_box.shape[axis]};
  }

  Volumes readable_input(const ResampleTask& task) {
    if (const std::optional<Volumes> volumes = as_volumes(*task.resampling, task.in)) {
      return *volumes;
    }
    const TensorView packed = gpu_.scratchpad().tensor(task.in.dtype, task.in.shape);
    copies_.push_back({task.in, packed});
    return dense_volumes(packed.data, packed.dtype, extents_of(*task.resampling, packed.shape));
  }

  DeviceTaps tabulate(const AxisFilter& filter, Run out) {
    const DeviceTaps taps = {gpu_.scratchpad().allocate<int32_t>(out.size).data(),
                             gpu_.scratchpad().allocate<float>(out.size * filter.taps()).data(),
                             static_cast<int32_t>(filter.taps())};
    tabulations_.push_back({filter, static_cast<int32_t>(out.start), static_cast<int32_t>(out.size),
                            static_cast<int32_t>(filter.input_for(out).start), taps});
    return taps;
  }

  GpuContext& gpu_;
  std::vector<CopyTask> copies_;
  std::vector<Tabulation> tabulations_;
  std::array<Round, Resampling::kMaxAxes> rounds_;
};

}  // namespace

void run(GpuContext& gpu, std::span<const ResampleTask> tasks) {
  const Scratchpad::Scope device_scope(gpu.scratchpad());
  const Scratchpad::Scope host_scope(gpu.host_scratchpad());
  BatchPlan plan(gpu, tasks.size());
  for (const ResampleTask& task : tasks) {
    if (task.out.size() > 0) {
      check_gpu_sample_size(task.in.shape);
      check_gpu_sample_size(task.out.shape);
      plan.add(task);
    }
  }
  plan.launch();
}

}  // namespace stoker::kernels
