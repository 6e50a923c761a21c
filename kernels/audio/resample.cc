#include <stoker/kernels/audio/resample.h>

#include <stoker/core/error.h>
#include <stoker/kernels/audio/amplitude.h>

#include <soxr.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <type_traits>
#include <vector>

namespace stoker::kernels::audio {
namespace {

// libsoxr copies all that it is given, so it gets what fits in cache.
constexpr size_t kSamplesPerCall = 8192;

struct DeleteSoxr {
  void operator()(soxr_t resampler) const { soxr_delete(resampler); }
};

using Soxr = std::unique_ptr<std::remove_pointer_t<soxr_t>, DeleteSoxr>;

void check_soxr(soxr_error_t error) {
  if (error != nullptr) {
    throw Error("cannot resample: libsoxr reports \"", error, '"');
  }
}

Soxr make_soxr(const Resampling& resampling, int64_t channels) {
  soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  quality.passband_end = passband_end(resampling.quality);
  const soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
  soxr_error_t error = nullptr;
  Soxr resampler(soxr_create(resampling.in_rate, resampling.out_rate, channels, &error, nullptr,
                             &quality, &one_thread));
  check_soxr(error);
  return resampler;
}

std::span<const float> as_amplitudes(const ConstTensorView& in, Scratchpad& scratchpad) {
  if (in.dtype == DType::Float32) {
    return in.values<float>();
  }
  const std::span<float> amplitudes = scratchpad.allocate<float>(in.size());
  to_amplitudes(in, amplitudes);
  return amplitudes;
}

}  // namespace

double passband_end(double quality) {
  // Quality 50 is libsoxr's default. Each 25 more halves the band between passing and stopping.
  return 1 - (1 - soxr_quality_spec(SOXR_HQ, 0).passband_end) * std::exp2((50 - quality) / 25);
}

int64_t Resampling::length(int64_t frames) const {
  return static_cast<int64_t>(std::ceil(static_cast<double>(frames) * out_rate / in_rate));
}

void resample(const Resampling& resampling, int64_t channels, std::span<const float> in,
              std::span<float> out) {
  if (out.empty()) {
    return;
  }
  if (resampling.in_rate == resampling.out_rate && in.size() == out.size()) {
    std::ranges::copy(in, out.begin());
    return;
  }
  // The first resampler sets up the library's globals, without a lock.
  [[maybe_unused]] static const bool is_set_up = make_soxr({3, 2, 50}, 1) != nullptr;
  const Soxr resampler = make_soxr(resampling, channels);
  const size_t frames_per_call = std::max<size_t>(kSamplesPerCall / channels, 1);
  // Flushing would round the length to nearest, so silence is fed until the output is full.
  const std::vector<float> silence(frames_per_call * channels);
  while (!out.empty()) {
    const std::span<const float> next = in.empty() ? silence : in;
    size_t taken = 0;
    size_t made = 0;
    check_soxr(soxr_process(resampler.get(), next.data(),
                            std::min(next.size() / channels, frames_per_call), &taken, out.data(),
                            out.size() / channels, &made));
    in = in.subspan(std::min(in.size(), taken * channels));
    out = out.subspan(made * channels);
  }
}

void run(CpuContext& cpu, const ResamplingTask& task) {
  Scratchpad& scratchpad = cpu.scratchpad();
  const Scratchpad::Scope scope(scratchpad);
  const std::span<const float> amplitudes = as_amplitudes(task.in, scratchpad);
  if (task.out.dtype == DType::Float32) {
    resample(task.resampling, task.channels(), amplitudes, task.out.values<float>());
  } else {
    const std::span<float> resampled = scratchpad.allocate<float>(task.out.size());
    resample(task.resampling, task.channels(), amplitudes, resampled);
    from_amplitudes(resampled, task.out);
  }
}

}  // namespace stoker::kernels::audio
