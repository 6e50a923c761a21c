#include <stoker/kernels/dsp/spectrum.h>
#include <stoker/operators/audio/signal_rules.h>
#include <stoker/operators/define.h>

namespace stoker::operators {

struct PowerSpectrum {
  std::optional<int> nfft;
  int axis = -1;
  int power = 2;

  static void describe(Schema<PowerSpectrum>& schema) {
    schema.doc("Gives the spectrum of each signal along an axis, with no window.")
        .input("signals", "float32.")
        .arg("nfft", &PowerSpectrum::nfft,
             "The length that signals are padded or cut to, which gives `nfft // 2 + 1` bins. By "
             "default, their own.")
        .arg("axis", &PowerSpectrum::axis, "The axis of time, which becomes that of frequency.")
        .arg("power", &PowerSpectrum::power, "1 for magnitudes, or 2 for their squares.");
  }

  void validate() const {
    signal_rules::require_fourier_length("nfft", nfft.value_or(1));
    signal_rules::require_power(power);
  }

  TensorSpec infer(const TensorSpec& in) const {
    signal_rules::require_float32(in);
    TensorSpec out{in.dtype, in.shape};
    int64_t& extent = out.shape[signal_rules::resolve_axis(axis, in.rank())];
    extent = nfft || extent != kUnknownExtent ? spectrum_of(extent).bins() : kUnknownExtent;
    return out;
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    const int time = signal_rules::resolve_axis(axis, in.shape.rank());
    const kernels::dsp::Spectrum spectrum = spectrum_of(in.shape[time]);
    Shape shape = in.shape;
    shape[time] = spectrum.bins();
    kernels::dsp::power_spectrum(sample.cpu(), in, time, spectrum,
                                 signal_rules::limited_output(sample, shape));
  }

 private:
  kernels::dsp::Spectrum spectrum_of(int64_t length) const {
    require(nfft || length <= kernels::dsp::kMaxFourierLength, "the signal has ", length,
            " elements, and the limit is ", kernels::dsp::kMaxFourierLength,
            "; give 'nfft', or use `spectrogram`");
    return {nfft ? *nfft : std::max<int64_t>(length, 1), power == 1};
  }
};

template OperatorSchema schema_of<PowerSpectrum>(std::string_view);

}  // namespace stoker::operators
