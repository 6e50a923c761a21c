#include <stoker/kernels/dsp/silence.h>
#include <stoker/operators/audio/signal_rules.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

struct NonsilentRegion {
  PerSample<float> cutoff_db = -60.0F;
  PerSample<float> reference_power = 0.0F;
  int window_length = 2048;

  static void describe(Schema<NonsilentRegion>& schema) {
    using Self = NonsilentRegion;
    schema
        .doc(
            "Finds what lies between a clip's leading and trailing silence, for `slice`.\n\n"
            "It runs from the start of the first window that is loud enough to the end of the "
            "last, and is empty if there is none. A clip with a NaN or an infinity is kept whole, "
            "as is one of zeros without `reference_power`.")
        .gpu()
        .input("audio", "One channel, of any dtype.")
        .output("begin", "The index of its first element, as an int32 scalar.")
        .output("length", "Its number of elements, likewise.")
        .arg("cutoff_db", &Self::cutoff_db,
             "The least power of a window that is not silent, in decibels over the reference.")
        .arg("reference_power", &Self::reference_power,
             "The mean square that counts as 0 dB. With 0, that of the clip's loudest window.")
        .arg("window_length", &Self::window_length,
             "How many elements power is averaged over, or all of a shorter clip.")
        .hints({"reset_interval"});
  }

  void validate() const {
    require(window_length > 0, "'window_length' must be positive, but is ", window_length);
    check_levels(cutoff_db.constant(), reference_power.constant());
  }

  std::vector<TensorSpec> infer(const TensorSpec& in) const {
    signal_rules::require_one_channel(in.shape);
    return {{DType::Int32, {}}, {DType::Int32, {}}};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    signal_rules::require_one_channel(in.shape);
    require(in.size() <= INT32_MAX, "the audio has ", in.size(),
            " elements, more than int32 can count; split it");
    const float cutoff = cutoff_db(sample);
    const float reference = reference_power(sample);
    check_levels(cutoff, reference);
    sample.submit(kernels::dsp::LoudRegionTask{in, std::min<int64_t>(window_length, in.size()),
                                               std::pow(10, cutoff / 10.0), reference,
                                               sample.output(0, {}).values<int32_t>().data(),
                                               sample.output(1, {}).values<int32_t>().data()});
  }

 private:
  static void check_levels(float cutoff, float reference) {
    require(!std::isnan(cutoff), "'cutoff_db' must be a number, but is NaN");
    require(reference >= 0 && std::isfinite(reference),
            "'reference_power' must be positive, or 0 for the loudest window's, but is ",
            reference);
  }
};

template OperatorSchema schema_of<NonsilentRegion>(std::string_view);

}  // namespace stoker::operators
