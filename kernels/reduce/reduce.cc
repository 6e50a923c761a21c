#include <stoker/kernels/reduce/reduce.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/reduce/fold.h>
#include <stoker/kernels/reduce/moments.h>
#include <stoker/kernels/reduce/reduce_rules.h>
#include <stoker/kernels/reduce/slabs.h>

#include <cmath>

namespace stoker::kernels {
namespace {

// Turns sums into results.
void finish(const ReduceTask& task, int64_t size, std::span<double> sums) {
  const auto transform = [&](auto function) {
    std::ranges::transform(sums, sums.begin(), function);
  };
  if (task.reduction != Reduction::Sum) {
    const double ddof = takes_mean(task.reduction) ? static_cast<double>(task.ddof) : 0.0;
    const double divisor = std::max(static_cast<double>(size) - ddof, 0.0);
    transform([divisor](double sum) { return sum / divisor; });
  }
  if (takes_root(task.reduction)) {
    transform([](double square) { return std::sqrt(square); });
  }
  if (is_integer(task.out.dtype)) {
    transform([](double result) { return std::trunc(result); });
  }
}

template <class Total>
void store_wrapped(const std::byte* totals, std::byte* out, DType out_dtype, int64_t count) {
  const auto store = [&]<class Out>(Out* to) {
    const auto* from = reinterpret_cast<const Total*>(totals);
    std::transform(from, from + count, to,
                   [](Total total) { return static_cast<Out>(static_cast<int64_t>(total)); });
  };
  switch (size_of(out_dtype)) {
    case 1:
      return store(reinterpret_cast<uint8_t*>(out));
    case 2:
      return store(reinterpret_cast<uint16_t*>(out));
    case 4:
      return store(reinterpret_cast<uint32_t*>(out));
    default:
      return store(reinterpret_cast<uint64_t*>(out));
  }
}

}  // namespace

void ReduceTask::check() const { checked_group_size(*this); }

void run(CpuContext& cpu, const ReduceTask& task) {
  const Shape& kept = task.out.shape;
  const int64_t size = checked_group_size(task);
  const Fold what = fold_of(task, size);
  const int64_t count = kept.volume();
  if (count == 0) {
    return;
  }

  const Scratchpad::Scope scope(cpu.scratchpad());
  std::span<double> centers;
  if (what == Fold::SquaredDeviations) {
    centers = cpu.scratchpad().allocate<double>(count);
    if (takes_mean(task.reduction)) {
      broadcast_to_groups(task.mean, kept, centers);
    } else {
      std::ranges::fill(centers, 0.0);
    }
  }
  const FoldLoops loops = fold_loops(what, task.in.dtype);
  if (is_extreme(task.reduction) && loops.total_dtype == task.out.dtype) {
    fold(cpu, loops, task.in, kept, nullptr, task.out.data);
    return;
  }
  const TensorView totals = cpu.scratchpad().tensor(loops.total_dtype, kept);
  fold(cpu, loops, task.in, kept, centers.data(), totals.data);

  for_each_piece(cpu, count, [&](int64_t first, int64_t length) {
    std::byte* from = totals.data + first * size_of(totals.dtype);
    std::byte* to = task.out.data + first * size_of(task.out.dtype);
    if (is_integer_sum(task)) {
      const auto store = what == Fold::Sum ? store_wrapped<double> : store_wrapped<int64_t>;
      store(from, to, task.out.dtype, length);
      return;
    }
    if (!is_extreme(task.reduction)) {
      finish(task, size, totals.values<double>().subspan(first, length));
    }
    convert(from, totals.dtype, to, task.out.dtype, length);
  });
}

}  // namespace stoker::kernels
