#include <stoker/kernels/audio/decode.h>
#include <stoker/kernels/audio/plain_wave.h>
#include <stoker/operators/audio/decode_arguments.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

namespace audio = kernels::audio;

struct DecodeAudio : DecodeArguments {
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
        .arg("sample_rate", &DecodeAudio::sample_rate,
             "The rate in Hz to resample to. With 0, each file keeps its own.");
    describe_decoding(schema);
  }

  void validate() const {
    validate_decoding();
    check_rate(sample_rate.constant());
  }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    require(in.dtype == DType::UInt8 && in.rank() == 1,
            "expected the bytes of an audio file, as uint8 with one axis, but got ", in.dtype,
            " with ", in.rank(), " axes");
    return {audio_spec(), {DType::Float32, {}}};
  }

  void run(Sample& sample) const {
    const float wanted_rate = sample_rate(sample);
    check_rate(wanted_rate);
    const kernels::Bytes file = sample.input(0).values<uint8_t>();
    if (const auto wave = audio::PlainWave::find(file); wave && is_as_wanted(*wave, wanted_rate)) {
      wave->read(
          sample.output(0, downmix ? Shape{wave->frames} : Shape{wave->frames, wave->channels}));
      sample.output(1, {}).set(0, wave->rate);
      return;
    }
    audio::Clip clip(sample.storage(), dtype);
    audio::decode(file, clip);
    const float rate = output_audio(sample, clip.samples(), clip.rate(), wanted_rate);
    sample.output(1, {}).set(0, rate);
  }

 private:
  bool is_as_wanted(const audio::PlainWave& wave, float wanted_rate) const {
    return dtype != DType::Int32 && (!downmix || wave.channels == 1) &&
           (wanted_rate == 0 || wanted_rate == static_cast<float>(wave.rate));
  }

  static void check_rate(float rate) {
    require(rate >= 0 && std::isfinite(rate),
            "'sample_rate' must be positive, or 0 to keep each file's, but is ", rate);
  }
};

template OperatorSchema schema_of<DecodeAudio>(std::string_view);

}  // namespace stoker::operators
