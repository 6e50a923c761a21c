#include <stoker/kernels/dsp/silence.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/dsp/loops.h>
#include <stoker/kernels/dsp/window_energies.h>

#include <cmath>

namespace stoker::kernels::dsp {

void run(CpuContext& cpu, const LoudRegionTask& task) {
  Scratchpad& scratchpad = cpu.scratchpad();
  const Scratchpad::Scope scope(scratchpad);
  const int64_t size = task.in.size();
  WindowEnergies energies{reinterpret_cast<const float*>(task.in.data), size, task.window};
  if (task.in.dtype != DType::Float32) {
    float* const converted = scratchpad.allocate<float>(size).data();
    to_float(task.in.data, task.in.dtype, converted, size);
    energies.elements = converted;
  }
  const std::span<double> totals = scratchpad.allocate<double>(energies.blocks() + 1);
  total_squares({energies.elements, static_cast<size_t>(size)}, totals.data());
  energies.totals = totals.data();
  if (!std::isfinite(totals.back())) {
    energies.write_region(0, size - 1, task.begin, task.length);
    return;
  }
  const double threshold =
      task.ratio * (task.reference > 0 ? task.reference * static_cast<double>(task.window)
                                       : energies.peak(energies.least_peak()));
  energies.write_region(energies.first_reaching(threshold), energies.last_reaching(threshold),
                        task.begin, task.length);
}

}  // namespace stoker::kernels::dsp
