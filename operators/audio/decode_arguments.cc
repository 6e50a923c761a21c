#include <stoker/operators/audio/decode_arguments.h>

#include <stoker/kernels/audio/amplitude.h>
#include <stoker/kernels/audio/clip.h>

namespace stoker::operators {

namespace audio = kernels::audio;

void DecodeArguments::validate_decoding() const {
  validate_quality();
  require(dtype == DType::Float32 || dtype == DType::Int16 || dtype == DType::Int32,
          "'dtype' must be float32, int16 or int32, but is ", dtype);
}

float DecodeArguments::output_audio(Sample& sample, const TensorView& decoded, int64_t own_rate,
                                    float wanted_rate) const {
  const auto in_rate = static_cast<float>(own_rate);
  const float out_rate = wanted_rate > 0 ? wanted_rate : in_rate;
  const bool is_mixed = downmix && decoded.shape[1] > 1;
  if (!is_mixed && in_rate == out_rate && decoded.dtype == dtype) {
    sample.output_constant(0, {decoded.data, dtype, shape_of(decoded.shape[0], decoded.shape[1])});
  } else {
    process(sample, decoded, {in_rate, out_rate, quality});
  }
  return out_rate;
}

void DecodeArguments::process(Sample& sample, const TensorView& decoded,
                              const audio::Resampling& resampling) const {
  if (!resampling.is_within_limit()) {
    throw DataError("cannot resample the file's ", resampling.in_rate, " Hz to ",
                    resampling.out_rate, " Hz: the limit is a factor of ", audio::kMaxRateRatio);
  }
  const int64_t channels = downmix ? 1 : decoded.shape[1];
  const int64_t frames = resampling.length(decoded.shape[0]);
  audio::check_length(frames, channels);
  const TensorView out = sample.output(0, shape_of(frames, channels));

  Scratchpad& scratchpad = sample.cpu().scratchpad();
  const Scratchpad::Scope scope(scratchpad);
  const bool is_float = decoded.dtype == DType::Float32;
  std::span<float> amplitudes =
      is_float ? decoded.values<float>() : scratchpad.allocate<float>(decoded.size());
  if (!is_float) {
    audio::to_amplitudes(decoded, amplitudes);
  }
  if (channels != decoded.shape[1]) {
    audio::downmix(amplitudes, decoded.shape[1], amplitudes.first(decoded.shape[0]));
    amplitudes = amplitudes.first(decoded.shape[0]);
  }
  if (dtype == DType::Float32) {
    audio::resample(resampling, channels, amplitudes, out.values<float>());
  } else {
    const std::span<float> resampled = scratchpad.allocate<float>(out.size());
    audio::resample(resampling, channels, amplitudes, resampled);
    audio::from_amplitudes(resampled, out);
  }
}

}  // namespace stoker::operators
