#include <stoker/kernels/reduce/reduce_rules.h>

namespace stoker::kernels {

bool is_integer_sum(const ReduceTask& task) {
  return task.reduction == Reduction::Sum && !is_floating(task.in.dtype) &&
         is_integer(task.out.dtype);
}

Fold fold_of(const ReduceTask& task, int64_t size) {
  switch (task.reduction) {
    case Reduction::Sum: {
      // Narrow integers are faster to sum in float64, which is exact for this many.
      const bool is_small = size_of(task.in.dtype) <= 2 && size <= int64_t{1} << 37;
      return is_integer_sum(task) && !is_small ? Fold::WrappingSum : Fold::Sum;
    }
    case Reduction::Mean:
      return Fold::Sum;
    case Reduction::Min:
      return Fold::Min;
    case Reduction::Max:
      return Fold::Max;
    default:
      return Fold::SquaredDeviations;
  }
}

int64_t checked_group_size(const ReduceTask& task) {
  const int64_t size = group_size(task.in.shape, task.out.shape);
  require(size > 0 || !is_extreme(task.reduction), "there is no ",
          task.reduction == Reduction::Min ? "minimum" : "maximum",
          " of no elements: a reduced axis of shape ", task.in.shape, " is empty");
  return size;
}

}  // namespace stoker::kernels
