#include <stoker/kernels/dsp/spectrum.h>
#include <stoker/operators/audio/signal_rules.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

struct Spectrogram {
  std::optional<int> nfft;
  // Programs give seconds times a sample rate, which need not be whole.
  double window_length = 512;
  double window_step = 256;
  std::vector<float> window_fn;
  int power = 2;
  bool center_windows = true;
  bool reflect_padding = true;
  Layout layout = "ft";

  static void describe(Schema<Spectrogram>& schema) {
    using Self = Spectrogram;
    schema
        .doc(
            "Cuts audio into overlapping frames, and gives the spectrum of each.\n\n"
            "An empty clip has no frames, and any other at least one.")
        .gpu()
        .moves_axes()
        .input("audio", "One channel of float32, of shape (n,), (n, 1) or (1, n).")
        .arg("nfft", &Self::nfft,
             "The length that frames are padded to, which gives `nfft // 2 + 1` bins. By default, "
             "`window_length`.")
        .arg("window_length", &Self::window_length,
             "The number of elements in a frame, rounded down.")
        .arg("window_step", &Self::window_step,
             "The distance from one frame to the next, rounded down.")
        .arg("window_fn", &Self::window_fn,
             "A weight for each element of a frame. By default, a Hann window sampled at n + 0.5.")
        .arg("power", &Self::power, "1 for magnitudes, or 2 for their squares.")
        .arg("center_windows", &Self::center_windows,
             "Centre frames on the multiples of `window_step`. Otherwise they start there, and "
             "stop at the end of the clip.")
        .arg("reflect_padding", &Self::reflect_padding,
             "Whether centred frames see the clip mirrored beyond its ends, rather than silence.")
        .arg("layout", &Self::layout, R"("ft" for (bins, frames), or "tf" for (frames, bins).)");
  }

  void validate() {
    length_ = whole_part("window_length", window_length);
    step_ = whole_part("window_step", window_step);
    signal_rules::require_fourier_length("window_length", length_);
    signal_rules::require_fourier_length("nfft", spectrum().nfft);
    signal_rules::require_power(power);
    require(length_ <= spectrum().nfft, "'nfft' must be at least 'window_length', which is ",
            length_, ", but is ", spectrum().nfft);
    require(step_ > 0, "'window_step' must be positive, but is ", step_);
    require(window_fn.empty() || std::ssize(window_fn) == length_, "'window_fn' has ",
            window_fn.size(), " weights, but 'window_length' is ", length_);
    require(std::ranges::all_of(window_fn, [](float weight) { return std::isfinite(weight); }),
            "the weights of 'window_fn' must be finite");
    require(layout == "ft" || layout == "tf", R"('layout' must be "ft" or "tf", but is )", layout);
  }

  void prepare() {
    while (std::ssize(window_fn) < length_) {
      const int64_t halves = 2 * std::ssize(window_fn) + 1;
      const double cosine = kernels::dsp::unit_root(halves, 2 * length_).real();
      window_fn.push_back(static_cast<float>((1 - cosine) / 2));
    }
  }

  TensorSpec infer(const TensorSpec& in) const {
    signal_rules::require_float32(in);
    signal_rules::require_one_channel(in.shape);
    const int64_t frames = in.shape.is_known() ? frames_in(in.shape.volume()) : kUnknownExtent;
    return {DType::Float32, shape_of(frames), layout};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    signal_rules::require_one_channel(in.shape);
    const kernels::dsp::Framing framing{center_windows ? -(length_ / 2) : 0, step_,
                                        center_windows && reflect_padding};
    sample.submit(kernels::dsp::SpectrogramTask{
        in.values<float>(), framing, window_fn, spectrum(), layout == "tf",
        signal_rules::limited_output(sample, shape_of(frames_in(in.size())))});
  }

 private:
  static int whole_part(std::string_view argument, double value) {
    require(std::abs(value) <= INT32_MAX, "'", argument, "' must be finite and below 2^31, but is ",
            value);
    return static_cast<int>(value);
  }

  kernels::dsp::Spectrum spectrum() const { return {nfft.value_or(length_), power == 1}; }

  int64_t frames_in(int64_t size) const {
    const int64_t last_start = center_windows ? size : std::max<int64_t>(size - length_, 0);
    return size == 0 ? 0 : last_start / step_ + 1;
  }

  Shape shape_of(int64_t frames) const {
    return layout == "tf" ? Shape{frames, spectrum().bins()} : Shape{spectrum().bins(), frames};
  }

  int length_ = 0;
  int step_ = 0;
};

template OperatorSchema schema_of<Spectrogram>(std::string_view);

}  // namespace stoker::operators
