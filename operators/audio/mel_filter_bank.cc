#include <stoker/kernels/dsp/project.h>
#include <stoker/operators/audio/signal_rules.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

struct MelFilterBank {
  static constexpr int kMaxFilters = 1 << 16;

  int nfilter = 128;
  float sample_rate = 44100;
  float freq_low = 0;
  float freq_high = 0;
  kernels::dsp::MelScale mel_formula = kernels::dsp::MelScale::Slaney;
  bool normalize = true;

  static void describe(Schema<MelFilterBank>& schema) {
    using Self = MelFilterBank;
    schema.doc("Sums a spectrogram's bins under triangles that are evenly spaced in mels.")
        .gpu()
        .input("spectrogram",
               "float32, with bins from 0 Hz to half the sample rate on the axis \"f\". Without a "
               "layout that is the last but one, or the only one.")
        .arg("nfilter", &Self::nfilter, "The number of triangles.")
        .arg("sample_rate", &Self::sample_rate, "The audio's, in Hz.")
        .arg("freq_low", &Self::freq_low, "Where the first triangle starts, in Hz.")
        .arg("freq_high", &Self::freq_high,
             "Where the last one ends, in Hz. With 0, at half the sample rate.")
        .arg("mel_formula", &Self::mel_formula,
             "\"slaney\" is linear up to 1 kHz and logarithmic above, as in librosa. \"htk\" is "
             "2595 log10(1 + f / 700).")
        .arg("normalize", &Self::normalize,
             "Give each triangle an area of 1, rather than a height of 1.");
  }

  void validate() const {
    require(nfilter >= 1 && nfilter <= kMaxFilters, "'nfilter' must be from 1 to ", kMaxFilters,
            ", but is ", nfilter);
    require(sample_rate > 0 && std::isfinite(sample_rate),
            "'sample_rate' must be positive, but is ", sample_rate);
    require(freq_low >= 0 && freq_low < filters().high && std::isfinite(freq_high),
            "expected 0 <= 'freq_low' < 'freq_high', but they are ", freq_low, " and ",
            filters().high);
  }

  TensorSpec infer(const TensorSpec& in) const {
    signal_rules::require_float32(in);
    require(in.rank() > 0, "expected a spectrogram, but got a scalar");
    require(in.layout.empty() || in.layout.contains('f'), "the layout ", in.layout,
            R"( has no axis "f" of frequencies; give one such as "ft" with `reshape`)");
    TensorSpec out{in.dtype, in.shape};
    out.shape[frequency_axis(in)] = nfilter;
    return out;
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    const int axis = frequency_axis(sample.input_spec(0));
    require(in.shape[axis] <= kernels::dsp::BandedMatrix::kMaxWeights, "the input has ",
            in.shape[axis], " bins, and the limit is ", kernels::dsp::BandedMatrix::kMaxWeights);
    Shape shape = in.shape;
    shape[axis] = nfilter;
    sample.submit(kernels::dsp::ProjectTask{in, axis, filters(),
                                            signal_rules::limited_output(sample, shape)});
  }

 private:
  static int frequency_axis(const TensorSpec& in) {
    return in.layout.empty() ? std::max(in.rank() - 2, 0) : in.layout.find('f');
  }

  kernels::dsp::MelFilters filters() const {
    const double nyquist = sample_rate / 2.0;
    return {nyquist, freq_low, freq_high <= 0 ? nyquist : freq_high, mel_formula, normalize};
  }
};

template OperatorSchema schema_of<MelFilterBank>(std::string_view);

}  // namespace stoker::operators
