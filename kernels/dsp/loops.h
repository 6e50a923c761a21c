#pragma once

#include <stoker/kernels/dsp/basis.h>
#include <stoker/kernels/dsp/decibels.h>
#include <stoker/kernels/dsp/signals.h>

// The vectorized loops behind this folder's tasks, but for the Fourier transform.

namespace stoker::kernels::dsp {

/// `out[i] = in[i] - coefficient * in[i - 1]`, so it reads `in[-1]`.
void subtract_previous(const float* in, int64_t count, float coefficient, float* out);

/// The sum of the squares before each `kEnergyBlock` elements, and then that of all.
void total_squares(std::span<const float> in, double* totals);

/// The greatest of zero and those elements that are not NaN.
float largest_or_zero(std::span<const float> in);

void to_decibels(std::span<const float> in, const DecibelScale& scale, float reference, float* out);

/// Applies `matrix` to signals of `length` elements. It opens no scope on `scratchpad`.
void multiply(Scratchpad& scratchpad, const BandedMatrix& matrix, const Signals<const float>& in,
              int64_t length, const Signals<float>& out);

}  // namespace stoker::kernels::dsp
