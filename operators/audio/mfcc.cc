#include <stoker/kernels/dsp/project.h>
#include <stoker/operators/audio/signal_rules.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

struct Mfcc {
  int n_mfcc = 20;
  int dct_type = 2;
  bool normalize = false;
  float lifter = 0;
  int axis = 0;

  static void describe(Schema<Mfcc>& schema) {
    schema
        .doc(
            "Gives cepstral coefficients: the first terms of a discrete cosine transform.\n\n"
            "It takes no logarithm, so apply `to_decibels` first.")
        .gpu()
        .input("mel", "A mel spectrogram, as float32.")
        .arg("n_mfcc", &Mfcc::n_mfcc, "How many to give, if there are as many bands.")
        .arg("dct_type", &Mfcc::dct_type,
             "1, 2, 3 or 4. Without `normalize`, results are half of `scipy.fft.dct`'s.")
        .arg("normalize", &Mfcc::normalize, "Make the transform orthonormal. Not for type 1.")
        .arg("lifter", &Mfcc::lifter,
             "Unless it is 0, coefficient k is scaled by 1 + lifter / 2 * sin(pi * (k + 1) / "
             "lifter).")
        .arg("axis", &Mfcc::axis, "The axis of the bands.");
  }

  void validate() const {
    require(n_mfcc > 0, "'n_mfcc' must be positive, but is ", n_mfcc);
    require(dct_type >= 1 && dct_type <= 4, "'dct_type' must be 1, 2, 3 or 4, but is ", dct_type);
    require(dct_type != 1 || !normalize, "'normalize' needs a 'dct_type' of 2, 3 or 4");
    require(std::isfinite(lifter), "'lifter' must be finite, but is ", lifter);
  }

  TensorSpec infer(const TensorSpec& in) const {
    signal_rules::require_float32(in);
    return {in.dtype, output_shape(in.shape)};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    sample.submit(kernels::dsp::ProjectTask{in, signal_rules::resolve_axis(axis, in.shape.rank()),
                                            kernels::dsp::Cosines{dct_type, normalize, lifter},
                                            sample.output(0, output_shape(in.shape))});
  }

 private:
  Shape output_shape(Shape shape) const {
    constexpr int64_t kMaxWeights = kernels::dsp::BandedMatrix::kMaxWeights;
    int64_t& extent = shape[signal_rules::resolve_axis(axis, shape.rank())];
    const int64_t bands = extent;
    extent = std::min<int64_t>(bands, n_mfcc);
    require(dct_type != 1 || bands != 1, "a 'dct_type' of 1 needs at least two bands, but got one");
    require(bands <= 0 || extent <= kMaxWeights / bands, "there are ", bands, " bands and ", extent,
            " coefficients, and the limit on their product is ", kMaxWeights, "; check 'axis'");
    return shape;
  }
};

template OperatorSchema schema_of<Mfcc>(std::string_view);

}  // namespace stoker::operators
