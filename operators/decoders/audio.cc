#include <stoker/kernels/audio/amplitude.h>
#include <stoker/kernels/audio/decode.h>
#include <stoker/kernels/audio/resample.h>
#include <stoker/operators/audio/quality_argument.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

namespace audio = kernels::audio;

struct DecodeAudio : QualityArgument {
  bool downmix = false;
  DType dtype = DType::Float32;
  PerSample<float> sample_rate = 0.0F;

  static void describe(Schema<DecodeAudio>& schema) {
    schema
        .doc(
            "Decodes WAV, FLAC, Ogg Vorbis, Ogg Opus, MP3, AIFF, AU and SPHERE files.\n\n"
            "A file that is truncated or damaged raises `DataError`, as far as its format lets "
            "that be told.")
        .input("encoded", "The bytes of an audio file. The format is told by content.")
        .output("audio", "Of shape (frames, channels), or (frames,) with `downmix`.")
        .output("rate", "Its sample rate in Hz, as a float32 scalar.")
        .arg("downmix", &DecodeAudio::downmix, "Take the mean of the channels.")
        .arg("dtype", &DecodeAudio::dtype,
             "float32, in which full scale is -1 to 1, or int16 or int32, in which it is the whole "
             "range.")
        .arg("sample_rate", &DecodeAudio::sample_rate,
             "The rate in Hz to resample to. With 0, each file keeps its own.");
    describe_quality(schema);
  }

  void validate() const {
    validate_quality();
    require(dtype == DType::Float32 || dtype == DType::Int16 || dtype == DType::Int32,
            "'dtype' must be float32, int16 or int32, but is ", dtype);
    check_rate(sample_rate.constant());
  }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    require(in.dtype == DType::UInt8 && in.rank() == 1,
            "expected the bytes of an audio file, as uint8 with one axis, but got ", in.dtype,
            " with ", in.rank(), " axes");
    return {{dtype, Shape::filled(downmix ? 1 : 2, kUnknownExtent)}, {DType::Float32, {}}};
  }

  void run(Sample& sample) const {
    const float wanted_rate = sample_rate(sample);
    check_rate(wanted_rate);
    const kernels::Bytes file = sample.input(0).values<uint8_t>();
    audio::Clip clip(sample.storage(), dtype);
    audio::decode(file, clip);
    const auto own_rate = static_cast<float>(clip.rate());
    const audio::Resampling resampling{own_rate, wanted_rate > 0 ? wanted_rate : own_rate, quality};
    sample.output(1, {}).set(0, resampling.out_rate);

    const TensorView decoded = clip.samples();
    const bool is_mixed = downmix && decoded.shape[1] > 1;
    if (!is_mixed && resampling.in_rate == resampling.out_rate && decoded.dtype == dtype) {
      sample.output_constant(0, {decoded.data, dtype, shape_of(clip.frames(), decoded.shape[1])});
    } else {
      process(sample, decoded, resampling);
    }
  }

 private:
  static void check_rate(float rate) {
    require(rate >= 0 && std::isfinite(rate),
            "'sample_rate' must be positive, or 0 to keep each file's, but is ", rate);
  }

  Shape shape_of(int64_t frames, int64_t channels) const {
    return downmix ? Shape{frames} : Shape{frames, channels};
  }

  /// Mixes, resamples and converts, overwriting `decoded`.
  void process(Sample& sample, const TensorView& decoded,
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
};

template OperatorSchema schema_of<DecodeAudio>(std::string_view);

}  // namespace stoker::operators
