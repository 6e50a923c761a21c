#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

#include <complex>

// Spectra of float32 signals, with `nfft / 2 + 1` bins. On the CPU they throw `ArgumentError` in a
// build without KISS FFT.

namespace stoker::kernels::dsp {

/// Whether this build has it.
bool has_kiss_fft();

inline constexpr int64_t kMaxFourierLength = int64_t{1} << 22;
/// On a GPU each bin takes as many steps as the length's prime factors add up to.
inline constexpr int64_t kMaxGpuFourierFactor = 4096;

/// What a transform gives.
struct Spectrum {
  /// Signals are padded with zeros to this length, or cut to it. From 1 to `kMaxFourierLength`.
  int64_t nfft;
  /// Magnitudes rather than their squares.
  bool is_magnitude;

  constexpr int64_t bins() const { return nfft / 2 + 1; }
};

/// How a clip is cut into frames.
struct Framing {
  /// Where the first starts, which may be before the clip.
  int64_t start;
  int64_t step;
  /// Whether the clip is mirrored at its ends. Otherwise there is silence beyond them.
  bool reflects;

  /// The element at any `index` of a clip of `size` elements, of which there is at least one.
  constexpr float element(const float* clip, int64_t size, int64_t index) const {
    if (index >= 0 && index < size) {
      return clip[index];
    }
    if (!reflects) {
      return 0;
    }
    const int64_t period = 2 * (size - 1);
    const int64_t phase = period == 0 ? 0 : (index < 0 ? -index : index) % period;
    return clip[phase < size ? phase : period - phase];
  }
};

/// The spectra of a clip's frames, each multiplied by `window`.
struct SpectrogramTask {
  std::span<const float> in;
  Framing framing;
  /// On the host, and no longer than the transform.
  std::span<const float> window;
  Spectrum spectrum;
  /// Whether `out` is (frames, bins) rather than (bins, frames).
  bool is_time_major;
  TensorView out;

  int64_t frames() const { return out.shape[is_time_major ? 0 : 1]; }
  /// Throws `ArgumentError` past `kMaxGpuFourierFactor`.
  void check() const;
};

void run(CpuContext& cpu, const SpectrogramTask& task);
/// The tasks differ only in `in` and `out`.
void run(GpuContext& gpu, std::span<const SpectrogramTask> tasks);

/// The spectrum of each signal along `axis`.
void power_spectrum(CpuContext& cpu, const ConstTensorView& in, int axis, const Spectrum& spectrum,
                    const TensorView& out);

/// e^(-2 pi i `numerator` / `denominator`).
std::complex<double> unit_root(int64_t numerator, int64_t denominator);

/// 1 for 1.
int64_t largest_prime_factor(int64_t number);

}  // namespace stoker::kernels::dsp
