#include <stoker/kernels/audio/clip.h>
#include <stoker/kernels/audio/resample.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/audio/quality_argument.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

namespace audio = kernels::audio;

struct AudioResample : QualityArgument {
  // Floats, since DALI's lengths come from rounding their products up.
  PerSample<float> in_rate;
  PerSample<float> out_rate;
  PerSample<float> scale;
  PerSample<int64_t> out_length;
  std::optional<DType> dtype;

  static void describe(Schema<AudioResample>& schema) {
    using Self = AudioResample;
    schema
        .doc(
            "Changes the sample rate of audio, removing the frequencies that would alias.\n\n"
            "Give `in_rate` and `out_rate`, or `scale`, or `out_length`. Lengths are rounded up.")
        .gpu()
        .input("audio", "Of shape (frames,) or (frames, channels).")
        .arg("in_rate", &Self::in_rate, "The input's sample rate.")
        .arg("out_rate", &Self::out_rate, "The output's sample rate, in the same unit.")
        .arg("scale", &Self::scale, "The output's sample rate divided by the input's.")
        .arg("out_length", &Self::out_length, "The output's number of frames.")
        .arg("dtype", &Self::dtype,
             "The output's dtype. By default, the input's. Full scale stays full scale: -1 to 1 "
             "for floats, and the whole range for integers.");
    describe_quality(schema);
  }

  void validate() const {
    validate_quality();
    require(in_rate.given() == out_rate.given(), "give 'in_rate' and 'out_rate' together");
    require(in_rate.given() + scale.given() + out_length.given() == 1,
            "give exactly one of 'in_rate' with 'out_rate', 'scale' and 'out_length'");
    require(!out_length.is_constant() || out_length.constant() >= 0,
            "'out_length' must not be negative, but is ", out_length.constant());
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.rank() == 1 || in.rank() == 2,
            "expected audio of shape (frames,) or (frames, channels), but got ", in.rank(),
            " axes");
    TensorSpec out{dtype.value_or(in.dtype), in.shape, in.layout};
    for (const DType type : {in.dtype, out.dtype}) {
      require(is_floating(type) || (is_integer(type) && size_of(type) <= 4),
              "audio must be floats or integers of up to 32 bits, not ", type, "; cast it");
    }
    const bool is_fixed = out_length.given() && out_length.is_constant();
    out.shape[0] = is_fixed ? out_length.constant() : kUnknownExtent;
    return out;
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    const int64_t channels = in.shape.rank() == 2 ? in.shape[1] : 1;
    require(channels <= audio::kMaxChannels, "the audio has ", channels,
            " channels, and the limit is ", audio::kMaxChannels,
            "; if its channels come first, transpose it");
    const audio::Resampling resampling = find_resampling(sample, in.shape[0]);
    Shape shape = in.shape;
    shape[0] = out_length.given() ? out_length(sample) : resampling.length(in.shape[0]);
    require(shape.volume() <= audio::kMaxSamples, "the output would have ", shape.volume(),
            " samples, and the limit is ", audio::kMaxSamples);
    const TensorView out = sample.output(0, shape);
    if (resampling.in_rate == resampling.out_rate && in.shape == shape && in.dtype == out.dtype) {
      sample.submit(kernels::CopyTask{in, out});
    } else {
      sample.submit(audio::ResamplingTask{in, resampling, out});
    }
  }

 private:
  audio::Resampling find_resampling(Sample& sample, int64_t frames) const {
    audio::Resampling resampling{1, 1, quality};
    if (out_length.given()) {
      const int64_t length = out_length(sample);
      require(length >= 0, "'out_length' must not be negative, but is ", length);
      require(frames > 0 || length == 0, "cannot stretch audio with no frames to ", length);
      if (length == 0) {
        return resampling;
      }
      resampling.in_rate = static_cast<double>(frames);
      resampling.out_rate = static_cast<double>(length);
    } else if (scale.given()) {
      resampling.out_rate = scale(sample);
    } else {
      resampling.in_rate = in_rate(sample);
      resampling.out_rate = out_rate(sample);
    }
    require(std::isfinite(resampling.in_rate) && resampling.is_within_limit(),
            "cannot resample in the ratio ", resampling.in_rate, " to ", resampling.out_rate,
            ": both must be positive, and within a factor of ", audio::kMaxRateRatio);
    return resampling;
  }
};

template OperatorSchema schema_of<AudioResample>(std::string_view);

}  // namespace stoker::operators
