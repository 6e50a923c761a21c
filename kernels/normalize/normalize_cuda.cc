#include <stoker/kernels/normalize/factors.h>
#include <stoker/kernels/normalize/gpu_apply.h>
#include <stoker/kernels/reduce/gpu_fold.h>
#include <stoker/kernels/reduce/moments.h>

namespace stoker::kernels {
namespace {

using Form = FoldResults::Form;
using Given = std::optional<ConstTensorView>;

bool are_alike(const NormalizeTask& first, const NormalizeTask& second) {
  const auto settings = [](const NormalizeTask& task) {
    return std::tuple(task.in.empty() ? DType{} : task.in[0].dtype,
                      task.out.empty() ? DType{} : task.out[0].dtype, task.mean.has_value(),
                      task.stddev.has_value(), task.ddof, task.epsilon, task.scale, task.shift);
  };
  return settings(first) == settings(second);
}

bool is_same_tensor(const Given& first, const Given& second) {
  return first && second && first->data == second->data && first->dtype == second->dtype &&
         first->shape == second->shape;
}

// The tasks that have any elements, sorted into what each kernel needs.
struct Work {
  explicit Work(std::span<const NormalizeTask> all) {
    folds.reserve(all.size());
    samples.reserve(all.size());
    for (const NormalizeTask& task : all) {
      task.check();
      const int64_t size = group_size(task.in, task.kept);
      const int64_t count = task.kept.volume();
      if (size > 0 && count > 0) {
        add_statistics(task, size, count);
        add_samples(task, all[0]);
      }
    }
  }

  /// One task for each of `folds`.
  std::vector<const NormalizeTask*> owners;
  std::vector<FoldJob> folds;
  std::vector<ApplyJob> samples;
  int64_t groups = 0;
  int64_t largest_group = 0;

 private:
  void add_statistics(const NormalizeTask& task, int64_t size, int64_t count) {
    if (!owners.empty() && is_same_tensor(task.mean, owners.back()->mean) &&
        is_same_tensor(task.stddev, owners.back()->stddev) && task.kept == owners.back()->kept) {
      return;
    }
    owners.push_back(&task);
    folds.push_back({task.in, &task.kept, size, groups, groups * int64_t{sizeof(double)}});
    groups += count;
    largest_group = std::max(largest_group, size);
  }

  void add_samples(const NormalizeTask& task, const NormalizeTask& first) {
    for (size_t index = 0; index < task.in.size(); ++index) {
      const ConstTensorView& in = task.in[index];
      const TensorView& out = task.out[index];
      require(in.shape == out.shape, "the output's shape ", out.shape, " must be the input's, ",
              in.shape);
      require(in.dtype == first.in[0].dtype && out.dtype == first.out[0].dtype,
              "on a GPU, samples that share statistics must share their dtypes; cast them first");
      samples.push_back({&in, out.data, &task.kept, folds.back().first_group});
    }
  }
};

// Stages a given statistic of each task in float64, once for neighbours that share it. `adjust`
// may change the values on their way.
std::vector<GroupValues> stage_given(GpuContext& gpu, const Work& work,
                                     Given NormalizeTask::* which,
                                     FunctionRef<void(std::span<double>)> adjust) {
  const auto is_new = [&](size_t index) {
    return index == 0 ||
           !is_same_tensor(work.owners[index]->*which, work.owners[index - 1]->*which);
  };
  int64_t count = 0;
  for (size_t index = 0; index < work.owners.size(); ++index) {
    count += is_new(index) ? (work.owners[index]->*which)->size() : 0;
  }
  const GpuContext::Staged<double> staged = gpu.stage<double>(count);
  std::vector<GroupValues> all;
  all.reserve(work.owners.size());
  int64_t start = 0;
  int64_t end = 0;
  for (const NormalizeTask* task : work.owners) {
    const ConstTensorView& given = *(task->*which);
    if (is_new(all.size())) {
      start = std::exchange(end, end + given.size());
      broadcast_to_groups(given, given.shape, staged.host.subspan(start, end - start));
    }
    const auto* data = reinterpret_cast<const std::byte*>(staged.device + start);
    all.push_back({{data, DType::Float64, given.shape}, &task->kept});
  }
  adjust(staged.host);
  return all;
}

void find_means(const GpuFold& fold, DType dtype, int64_t largest_group, double* means) {
  FoldResults results{reinterpret_cast<std::byte*>(means), DType::Float64, Form::Quotient};
  fold.run(Fold::Sum, nullptr, results);
  // The mean deviation is what rounding lost. Without it, constant input would seem to vary.
  results.form = Form::Correction;
  results.exact_size = most_exact_multiple(dtype);
  if (largest_group > results.exact_size) {
    fold.run(Fold::Deviations, means, results);
  }
}

void normalize_alike(GpuContext& gpu, std::span<const NormalizeTask> tasks) {
  const Work work(tasks);
  if (work.samples.empty()) {
    return;
  }
  // What is staged before the first launch goes up in one transfer.
  const NormalizeTask& first = tasks[0];
  const GpuApply apply(gpu, work.samples, first.out[0].dtype);
  std::optional<GpuFold> fold;
  if (!first.mean || !first.stddev) {
    fold.emplace(gpu, work.folds, DType::Float64, sizeof(double));
  }
  std::vector<GroupValues> given_means;
  std::vector<GroupValues> given_factors;
  if (first.mean) {
    given_means = stage_given(gpu, work, &NormalizeTask::mean, [](std::span<double>) {});
  }
  if (first.stddev) {
    given_factors = stage_given(gpu, work, &NormalizeTask::stddev, [&](std::span<double> values) {
      invert_deviations(first, 0, values);
    });
  }

  // Each of the three kernels below uses the space above these, and gives it back.
  const Scratchpad::Scope scope(gpu.scratchpad());
  const auto means = gpu.scratchpad().allocate<double>(work.groups);
  const auto factors = gpu.scratchpad().allocate<double>(work.groups);
  if (first.mean) {
    broadcast_to_groups(gpu, given_means, means.data());
  } else {
    find_means(*fold, first.in[0].dtype, work.largest_group, means.data());
  }
  if (first.stddev) {
    broadcast_to_groups(gpu, given_factors, factors.data());
  } else {
    fold->run(Fold::SquaredDeviations, means.data(),
              {reinterpret_cast<std::byte*>(factors.data()), DType::Float64, Form::InverseDeviation,
               static_cast<double>(first.ddof), first.epsilon, first.scale});
  }
  apply.run(means, factors, first.shift);
}

}  // namespace

void run(GpuContext& gpu, std::span<const NormalizeTask> tasks) {
  for_each_run(tasks, are_alike,
               [&](std::span<const NormalizeTask> alike) { normalize_alike(gpu, alike); });
}

}  // namespace stoker::kernels
