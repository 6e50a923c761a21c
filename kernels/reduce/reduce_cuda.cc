#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/reduce/gpu_fold.h>
#include <stoker/kernels/reduce/reduce_rules.h>

namespace stoker::kernels {
namespace {

bool are_alike(const ReduceTask& first, const ReduceTask& second) {
  return first.reduction == second.reduction && first.in.dtype == second.in.dtype &&
         first.out.dtype == second.out.dtype && first.ddof == second.ddof;
}

FoldResults results_of(const ReduceTask& task) {
  using Form = FoldResults::Form;
  FoldResults results{task.out.data, task.out.dtype};
  if (task.reduction == Reduction::Sum) {
    results.form = is_integer_sum(task) ? Form::Wrapped : Form::Total;
  } else {
    results.form = takes_root(task.reduction) ? Form::Root : Form::Quotient;
    results.ddof = takes_mean(task.reduction) ? static_cast<double>(task.ddof) : 0;
  }
  return results;
}

void reduce_alike(GpuContext& gpu, std::span<const ReduceTask> tasks) {
  const ReduceTask& first = tasks[0];
  const FoldResults results = results_of(first);
  std::vector<FoldJob> jobs;
  std::vector<GroupValues> means;
  jobs.reserve(tasks.size());
  means.reserve(takes_mean(first.reduction) ? tasks.size() : 0);
  int64_t groups = 0;
  for (const ReduceTask& task : tasks) {
    const int64_t size = checked_group_size(task);
    const int64_t count = task.out.size();
    if (count == 0) {
      continue;
    }
    if (count > INT32_MAX) {
      check_gpu_sample_size(task.out.shape);
    }
    jobs.push_back(
        {{&task.in, 1}, &task.out.shape, size, groups, byte_distance(results.data, task.out.data)});
    if (takes_mean(task.reduction)) {
      means.push_back({task.mean, &task.out.shape});
    }
    groups += count;
  }
  if (jobs.empty()) {
    return;
  }

  const Fold fold = fold_of(first, INT32_MAX);
  const DType total_dtype = is_extreme(first.reduction) ? first.in.dtype
                            : fold == Fold::WrappingSum ? DType::UInt64
                                                        : DType::Float64;
  const GpuFold stages(gpu, jobs, total_dtype, size_of(results.dtype));
  const Scratchpad::Scope scope(gpu.scratchpad());
  double* centers = nullptr;
  if (!means.empty()) {
    centers = gpu.scratchpad().allocate<double>(groups).data();
    broadcast_to_groups(gpu, means, centers);
  }
  stages.run(fold, centers, results);
}

// Minima and maxima are found in the input's dtype.
void reduce_and_convert(GpuContext& gpu, std::span<const ReduceTask> tasks) {
  const Scratchpad::Scope scope(gpu.scratchpad());
  std::vector<ReduceTask> unconverted(tasks.begin(), tasks.end());
  std::vector<CopyTask> conversions;
  for (ReduceTask& task : unconverted) {
    const TensorView found = gpu.scratchpad().tensor(task.in.dtype, task.out.shape);
    conversions.push_back({found, std::exchange(task.out, found)});
  }
  reduce_alike(gpu, unconverted);
  run(gpu, conversions);
}

}  // namespace

void run(GpuContext& gpu, std::span<const ReduceTask> tasks) {
  for_each_run(tasks, are_alike, [&](std::span<const ReduceTask> alike) {
    const bool converts = is_extreme(alike[0].reduction) && alike[0].in.dtype != alike[0].out.dtype;
    (converts ? reduce_and_convert : reduce_alike)(gpu, alike);
  });
}

}  // namespace stoker::kernels
