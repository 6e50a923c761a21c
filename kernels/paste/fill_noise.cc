#include <stoker/kernels/paste/fill_noise.h>

#include <cmath>
#include <cstring>
#include <numbers>

namespace stoker::kernels {

std::span<const float> normal_quantiles() {
  static const auto kTable = [] {
    constexpr uint32_t kHalf = FillNoiseTask::kQuantiles / 2;
    std::array<float, FillNoiseTask::kQuantiles> table{};
    double x = 0;
    for (uint32_t index = 0; index < kHalf; ++index) {
      // Newton's method, from the previous quantile.
      for (int step = 0; step < 6; ++step) {
        const double excess = std::erf(x / std::numbers::sqrt2) - (index + 0.5) / kHalf;
        x -= excess * std::exp(x * x / 2) / (std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
      }
      table[kHalf + index] = static_cast<float>(x);
      table[kHalf - 1 - index] = static_cast<float>(-x);
    }
    return table;
  }();
  return kTable;
}

void run(CpuContext& /*cpu*/, const FillNoiseTask& task) {
  const float* quantiles = normal_quantiles().data();
  const FillNoiseTask own = task;  // Which the stores cannot alias.
  for (int64_t index = 0; index < own.count; ++index) {
    const uint64_t word = own.word(index, quantiles);
    std::memcpy(own.words + index, &word, sizeof(word));
  }
}

}  // namespace stoker::kernels
