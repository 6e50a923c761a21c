#include <stoker/kernels/normalize/factors.h>

#include <cmath>

namespace stoker::kernels {

void invert_deviations(const NormalizeTask& task, int64_t size, std::span<double> values) {
  const double freedom = static_cast<double>(size) - static_cast<double>(task.ddof);
  const double weight = freedom > 0 ? 1 / freedom : 0;
  const double epsilon = task.epsilon;
  const double scale = task.scale;
  const auto transform = [values](auto function) {
    std::ranges::transform(values, values.begin(), function);
  };
  if (!task.stddev) {
    transform([=](double squares) { return std::sqrt(squares * weight + epsilon); });
  } else if (epsilon != 0) {
    transform([root = std::sqrt(epsilon)](double given) { return std::hypot(given, root); });
  }
  // In two steps, since a division under a condition is not vectorized.
  transform([](double deviation) { return deviation == 0 ? HUGE_VAL : deviation; });
  transform([=](double deviation) { return scale / deviation; });
}

}  // namespace stoker::kernels
