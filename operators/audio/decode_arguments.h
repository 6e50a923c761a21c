#pragma once

#include <stoker/kernels/audio/resample.h>
#include <stoker/operators/audio/quality_argument.h>

namespace stoker::operators {

/// A base for operators that decode audio.
struct DecodeArguments : QualityArgument {
  bool downmix = false;
  DType dtype = DType::Float32;

  template <class Op>
  static void describe_decoding(Schema<Op>& schema) {
    schema.arg("downmix", &DecodeArguments::downmix, "Take the mean of the channels.")
        .arg("dtype", &DecodeArguments::dtype,
             "float32, in which full scale is -1 to 1, or int16 or int32, in which it is the whole "
             "range.");
    describe_quality(schema);
  }

  void validate_decoding() const;

  TensorSpec audio_spec() const { return {dtype, Shape::filled(downmix ? 1 : 2, kUnknownExtent)}; }

  /// Makes output 0 from (frames, channels) in the sample's storage, which it may overwrite. Unless
  /// `wanted_rate` is positive they keep their own. Returns the output's rate.
  float output_audio(Sample& sample, const TensorView& decoded, int64_t own_rate,
                     float wanted_rate) const;

 private:
  Shape shape_of(int64_t frames, int64_t channels) const {
    return downmix ? Shape{frames} : Shape{frames, channels};
  }

  /// Mixes, resamples and converts.
  void process(Sample& sample, const TensorView& decoded,
               const kernels::audio::Resampling& resampling) const;
};

}  // namespace stoker::operators
