#pragma once

#include <stoker/kernels/normalize/normalize.h>

namespace stoker::kernels {

/// Turns each of `values` into scale / deviation. They are the task's given deviations, or if it
/// has none, the sums of squared deviations of `size` elements.
void invert_deviations(const NormalizeTask& task, int64_t size, std::span<double> values);

}  // namespace stoker::kernels
