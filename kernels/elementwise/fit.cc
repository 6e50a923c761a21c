#include <stoker/kernels/elementwise/fit.h>

namespace stoker::kernels {

FittingRange::FittingRange(DType from, DType to) : from_(from), to_(to) {
  visit_dtype(to, [&]<class T>() {
    if constexpr (std::integral<T>) {
      least_ = int64_t{std::numeric_limits<T>::min()};
      most_ = std::numeric_limits<T>::max();
    } else if constexpr (std::same_as<T, Float16>) {
      overflow_ = 0x1.ffep15;
    } else if constexpr (std::same_as<T, BFloat16>) {
      overflow_ = 0x1.ffp127;
    } else if constexpr (std::same_as<T, float>) {
      overflow_ = 0x1.ffffffp127;
    }
  });
  is_everything_ = visit_dtype(from, [&]<class T>() {
    if constexpr (std::integral<T>) {
      constexpr T kLeast = std::numeric_limits<T>::min();
      constexpr T kMost = std::numeric_limits<T>::max();
      return contains(static_cast<double>(kLeast), static_cast<int64_t>(kLeast), 0) &&
             contains(static_cast<double>(kMost), 0, static_cast<uint64_t>(kMost));
    } else {
      return from == to || to == DType::Bool || (is_floating(to) && size_of(to) > size_of(from));
    }
  });
}

void run(CpuContext& /*cpu*/, const FitTask& task) {
  const FittingRange range(task.values.dtype, task.dtype);
  const int64_t count = range.is_everything() ? 0 : task.values.size();
  for (int64_t index = 0; index < count; ++index) {
    if (!range.contains(task.values, index)) {
      task.refuse(task.values.get<double>(index), task.dtype);
    }
  }
}

}  // namespace stoker::kernels
