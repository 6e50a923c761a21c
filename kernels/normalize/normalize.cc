#include <stoker/kernels/normalize/normalize.h>

#include <stoker/kernels/normalize/apply.h>
#include <stoker/kernels/normalize/factors.h>
#include <stoker/kernels/reduce/moments.h>
#include <stoker/kernels/reduce/slabs.h>

namespace stoker::kernels {
namespace {

// Writes scale / deviation for each group.
void find_factors(CpuContext& cpu, const NormalizeTask& task, std::span<const double> means,
                  std::span<double> factors) {
  if (task.stddev) {
    broadcast_to_groups(*task.stddev, task.kept, factors);
  } else {
    group_squared_deviations(cpu, task.in, task.kept, means, factors);
  }
  const int64_t size = group_size(task.in, task.kept);
  for_each_piece(cpu, std::ssize(factors), [&](int64_t first, int64_t length) {
    invert_deviations(task, size, factors.subspan(first, length));
  });
}

}  // namespace

void NormalizeTask::check() const {
  require(in.size() == out.size(), "there are ", in.size(), " inputs but ", out.size(), " outputs");
}

void run(CpuContext& cpu, const NormalizeTask& task) {
  task.check();
  if (group_size(task.in, task.kept) == 0 || task.kept.volume() == 0) {
    return;
  }
  // Each of the three kernels below uses the space above these, and gives it back.
  const Scratchpad::Scope scope(cpu.scratchpad());
  const auto means = cpu.scratchpad().allocate<double>(task.kept.volume());
  const auto factors = cpu.scratchpad().allocate<double>(task.kept.volume());

  if (task.mean) {
    broadcast_to_groups(*task.mean, task.kept, means);
  } else {
    group_means(cpu, task.in, task.kept, means);
  }
  find_factors(cpu, task, means, factors);

  const GroupNormalization how{task.kept, means, factors, task.shift, task.bypass_cache};
  if (task.in.size() == 1) {
    apply_normalization(cpu, how, task.in[0], task.out[0]);
    return;
  }
  cpu.parallel_for(std::ssize(task.in), [&](CpuContext& context, int64_t index) {
    apply_normalization(context, how, task.in[index], task.out[index]);
  });
}

}  // namespace stoker::kernels
