#include <stoker/kernels/dsp/decibels.h>
#include <stoker/operators/audio/signal_rules.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

struct ToDecibels {
  float multiplier = 10;
  PerSample<float> reference = 0.0F;
  float cutoff_db = -200;

  static void describe(Schema<ToDecibels>& schema) {
    schema
        .doc(
            "Gives `multiplier * log10(x / reference)`, but no less than `cutoff_db`.\n\n"
            "Zero, negative numbers and NaN count as a ratio of 1.4e-45, the least that float32 "
            "holds, and so usually give `cutoff_db`.")
        .gpu()
        .input("magnitudes", "float32, of any shape.")
        .arg("multiplier", &ToDecibels::multiplier, "10 for powers, or 20 for amplitudes.")
        .arg("reference", &ToDecibels::reference,
             "What counts as 0 dB. With 0, the sample's largest element.")
        .arg("cutoff_db", &ToDecibels::cutoff_db, "The result for the smallest ratios.");
  }

  void validate() const {
    require(multiplier != 0 && std::isfinite(multiplier),
            "'multiplier' must be finite and not 0, but is ", multiplier);
    require(!std::isnan(cutoff_db), "'cutoff_db' must be a number, but is NaN");
    check_reference(reference.constant());
  }

  TensorSpec infer(const TensorSpec& in) const {
    signal_rules::require_float32(in);
    return {in.dtype, in.shape};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    const float level = reference(sample);
    check_reference(level);
    sample.submit(kernels::dsp::DecibelsTask{in.values<float>(),
                                             {multiplier, cutoff_db},
                                             level,
                                             sample.output(0, in.shape).values<float>().data()});
  }

 private:
  static void check_reference(float level) {
    require(level >= 0 && std::isfinite(level),
            "'reference' must be positive, or 0 for the largest element, but is ", level);
  }
};

template OperatorSchema schema_of<ToDecibels>(std::string_view);

}  // namespace stoker::operators
