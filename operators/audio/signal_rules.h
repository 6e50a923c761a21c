#pragma once

#include <stoker/pipeline/sample.h>

// What the operators on signals and spectra ask of their tensors and arguments.

namespace stoker::operators::signal_rules {

void require_float32(const TensorSpec& in);

/// Requires that at most one extent is other than 1, as far as they are known.
void require_one_channel(const Shape& shape);

/// `axis`, which may be negative, counted from the first of `rank`.
int resolve_axis(int axis, int rank);

/// Requires from 1 to the most that a Fourier transform takes.
void require_fourier_length(std::string_view argument, int64_t length);

/// Requires 1 or 2.
void require_power(int power);

/// Output 0, unless it would be unreasonably large.
TensorView limited_output(Sample& sample, const Shape& shape);

}  // namespace stoker::operators::signal_rules
