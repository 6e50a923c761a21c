#include <stoker/kernels/dsp/spectrum.h>

#include <stoker/kernels/dsp/transform_frames.h>

#include <numbers>

namespace stoker::kernels::dsp {
namespace {

void transform_in_parts(CpuContext& cpu, const Frames& frames, const Spectrum& spectrum,
                        const Signals<float>& out) {
  constexpr int64_t kPartElements = int64_t{1} << 20;
  const int64_t least = std::max<int64_t>(kPartElements / spectrum.nfft / 16, 1) * 16;
  for_each_part(cpu, out.count, least, [&](CpuContext& context, int64_t first, int64_t number) {
    Frames part = frames;
    part.framing.start += first * part.framing.step;
    transform_frames(context.scratchpad(), part, spectrum, out.part(first, number));
  });
}

}  // namespace

void SpectrogramTask::check() const {
  const int64_t factor = largest_prime_factor(spectrum.nfft);
  require(factor <= kMaxGpuFourierFactor, "'nfft' is ", spectrum.nfft, ", a multiple of the prime ",
          factor, ", and the limit on a GPU is ", kMaxGpuFourierFactor, "; use a power of two");
}

void run(CpuContext& cpu, const SpectrogramTask& task) {
  if (task.frames() == 0) {
    return;
  }
  const Signals<float> out{task.out.values<float>().data(), task.frames(),
                           task.is_time_major ? task.spectrum.bins() : 1,
                           task.is_time_major ? 1 : task.frames()};
  transform_in_parts(cpu, {task.in, task.framing, std::ssize(task.window), 1, task.window.data()},
                     task.spectrum, out);
}

void power_spectrum(CpuContext& cpu, const ConstTensorView& in, int axis, const Spectrum& spectrum,
                    const TensorView& out) {
  const std::span<const float> all = in.values<float>();
  for_each_plane(in, out, axis, [&](const Signals<const float>& from, const Signals<float>& to) {
    const Framing framing{from.data - all.data(), from.signal_step, false};
    transform_in_parts(cpu,
                       {all, framing, std::min(in.shape[axis], spectrum.nfft), from.element_step},
                       spectrum, to);
  });
}

std::complex<double> unit_root(int64_t numerator, int64_t denominator) {
  const double turns = static_cast<double>(numerator) / static_cast<double>(denominator);
  return std::polar(1.0, -2 * std::numbers::pi * turns);
}

int64_t largest_prime_factor(int64_t number) {
  for (int64_t factor = 2; factor * factor <= number;) {
    if (number % factor == 0) {
      number /= factor;
    } else {
      ++factor;
    }
  }
  return number;
}

}  // namespace stoker::kernels::dsp
