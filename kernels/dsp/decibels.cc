#include <stoker/kernels/dsp/decibels.h>

#include <stoker/kernels/dsp/loops.h>

#include <cfloat>
#include <cmath>
#include <numbers>

namespace stoker::kernels::dsp {

DecibelScale::DecibelScale(double factor, double cutoff_db)
    : slope(static_cast<float>(factor * std::numbers::log10e)),
      cutoff(static_cast<float>(cutoff_db)),
      least_ratio(static_cast<float>(std::min<double>(std::pow(10, cutoff_db / factor), FLT_MAX))) {
  if (least_ratio < FLT_MIN) {
    least_ratio = std::max(least_ratio, FLT_TRUE_MIN);
    cutoff = static_cast<float>(factor * std::log10(double{least_ratio}));
  }
}

void run(CpuContext& cpu, const DecibelsTask& task) {
  constexpr int64_t kPartElements = int64_t{1} << 19;
  const float reference = task.reference > 0 ? task.reference : largest_or_zero(task.in);
  for_each_part(cpu, std::ssize(task.in), kPartElements,
                [&](CpuContext& /*context*/, int64_t first, int64_t number) {
                  to_decibels(task.in.subspan(first, number), task.scale,
                              reference > 0 ? reference : 1, task.out + first);
                });
}

}  // namespace stoker::kernels::dsp
