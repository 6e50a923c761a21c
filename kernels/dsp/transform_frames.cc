#include <stoker/kernels/dsp/transform_frames.h>

#ifdef STOKER_HAS_FFT

#include <stoker/kernels/dsp/recent.h>
#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/dsp/transform_frames.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/dsp/fourier-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::dsp::HWY_NAMESPACE {
namespace {

/// How to transform real signals of one length.
struct RealPlan {
  using Key = std::pair<Packing, int64_t>;

  explicit RealPlan(const Key& key)
      : is_halved(key.first == Packing::Many && key.second % 2 == 0),
        fourier(key.first, is_halved ? key.second / 2 : key.second) {
    for (int64_t bin = 0; is_halved && bin <= key.second / 4; ++bin) {
      roots.emplace_back(unit_root(bin, key.second));
    }
  }

  size_t bytes() const { return 4 * fourier.size() * sizeof(Complex); }

  /// Whether each pair of elements is taken as one complex number, which halves the work.
  bool is_halved;
  Fourier fourier;
  std::vector<std::complex<float>> roots;
};

/// Without its window.
void copy_frame(const Frames& frames, int64_t frame, float* out) {
  const int64_t start = frames.start_of(frame);
  if (frames.element_step == 1 && frames.are_inside(frame, 1)) {
    std::copy_n(frames.clip.data() + start, frames.length, out);
    return;
  }
  for (int64_t index = 0; index < frames.length; ++index) {
    out[index] = frames.framing.element(frames.clip.data(), std::ssize(frames.clip),
                                        start + index * frames.element_step);
  }
}

/// Makes a tile of `nfft` rows. `spare` has as much room.
void load_frames(const Frames& frames, int64_t first, int64_t count, int64_t nfft, float* tile,
                 float* spare) {
  const int64_t length = frames.length;
  if (frames.are_inside(first, count)) {
    load_tile({frames.clip.data() + frames.start_of(first), count, frames.framing.step,
               frames.element_step},
              length, tile);
  } else {
    for (int64_t lane = 0; lane < count; ++lane) {
      copy_frame(frames, first + lane, spare + lane * length);
    }
    load_tile({spare, count, length, 1}, length, tile);
  }
  const Tag tag;
  if (const float* const window = frames.window) {
    for (int64_t row = 0; row < length; ++row) {
      float* const place = tile + row * kLanes;
      hn::Store(hn::Mul(hn::Load(tag, place), hn::Set(tag, window[row])), tag, place);
    }
  }
  std::fill(tile + length * kLanes, tile + nfft * kLanes, 0.0F);
}

/// Spreads `count` rows of real numbers over as many complex ones.
void to_complex(const float* tile, int64_t count, Complex* out) {
  for (int64_t row = 0; row < count; ++row) {
    out[row] = {hn::Load(Tag(), tile + row * kLanes), 0.0};
  }
}

HWY_INLINE void store_bin(const Complex& bin, bool is_magnitude, float* row) {
  hn::Store(is_magnitude ? hn::Sqrt(bin.norm()) : bin.norm(), Tag(), row);
}

void store_bins(const Complex* bins, int64_t count, bool is_magnitude, float* tile) {
  for (int64_t row = 0; row < count; ++row) {
    store_bin(bins[row], is_magnitude, tile + row * kLanes);
  }
}

/// Parts the transforms of the even and the odd elements, and joins them into that of all.
void store_halved_bins(const RealPlan& plan, const Complex* pairs, const Spectrum spectrum,
                       float* tile) {
  const int64_t half = spectrum.nfft / 2;
  const std::complex<float>* const roots = plan.roots.data();
  for (int64_t bin = 0; bin <= half / 2; ++bin) {
    const Complex low = pairs[bin] * 0.5;
    const Complex high = pairs[bin == 0 ? 0 : half - bin] * 0.5;
    const Complex even{low.re + high.re, low.im - high.im};
    const Complex root{hn::Set(Tag(), roots[bin].real()), hn::Set(Tag(), roots[bin].imag())};
    const Complex odd = Complex(low.im + high.im, high.re - low.re) * root;
    store_bin(even - odd, spectrum.is_magnitude, tile + (half - bin) * kLanes);
    store_bin(even + odd, spectrum.is_magnitude, tile + bin * kLanes);
  }
}

void transform_many(const RealPlan& plan, Complex* data, Complex* spare, const Frames& frames,
                    const Spectrum& spectrum, const Signals<float>& out) {
  const int64_t count = std::min(kLanes, out.count);
  for (int64_t done = 0; done < out.count; done += kLanes) {
    // The last tile repeats some frames rather than leave lanes empty.
    const int64_t first = std::min(done, out.count - count);
    load_frames(frames, first, count, spectrum.nfft, as_tile(data), as_tile(spare));
    if (plan.is_halved) {
      plan.fourier.transform(data, spare);
      store_halved_bins(plan, data, spectrum, as_tile(spare));
    } else {
      to_complex(as_tile(data), spectrum.nfft, spare);
      std::swap(data, spare);
      plan.fourier.transform(data, spare);
      store_bins(data, spectrum.bins(), spectrum.is_magnitude, as_tile(spare));
    }
    store_tile(as_tile(spare), spectrum.bins(), out.part(first, count));
  }
}

void transform_one(const RealPlan& plan, Complex* data, Complex* spare, const Frames& frames,
                   int64_t frame, const Spectrum& spectrum, const Signals<float>& out) {
  const int64_t rows = divide_up(spectrum.nfft, kLanes);
  float* const elements = as_tile(spare);
  copy_frame(frames, frame, elements);
  if (frames.window != nullptr) {
    for (int64_t index = 0; index < frames.length; ++index) {
      elements[index] *= frames.window[index];
    }
  }
  std::fill(elements + frames.length, elements + rows * kLanes, 0.0F);
  to_complex(elements, rows, data);
  plan.fourier.transform(data, spare);
  float* const bins = as_tile(spare);
  store_bins(data, divide_up(spectrum.bins(), kLanes), spectrum.is_magnitude, bins);
  float* const first = out.part(frame, 1).data;
  for (int64_t bin = 0; bin < spectrum.bins(); ++bin) {
    first[bin * out.element_step] = bins[bin];
  }
}

void transform_frames(Scratchpad& scratchpad, const Frames& frames, const Spectrum& spectrum,
                      const Signals<float>& out) {
  // A tile of long frames does not fit in cache, and one of few frames is mostly empty.
  const bool is_singly = spectrum.nfft > 8192 || (spectrum.nfft >= 1024 && out.count <= 2);
  const auto& plan =
      recent_plan<RealPlan>(RealPlan::Key(is_singly ? Packing::One : Packing::Many, spectrum.nfft));
  Complex* const data = scratchpad.allocate<Complex>(plan.fourier.size()).data();
  Complex* const spare = scratchpad.allocate<Complex>(plan.fourier.size()).data();
  if (!is_singly) {
    transform_many(plan, data, spare, frames, spectrum, out);
    return;
  }
  for (int64_t frame = 0; frame < out.count; ++frame) {
    transform_one(plan, data, spare, frames, frame, spectrum, out);
  }
}

}  // namespace
}  // namespace stoker::kernels::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::dsp {

HWY_EXPORT(transform_frames);

bool has_kiss_fft() { return true; }

void transform_frames(Scratchpad& scratchpad, const Frames& frames, const Spectrum& spectrum,
                      const Signals<float>& out) {
  HWY_DYNAMIC_DISPATCH(transform_frames)(scratchpad, frames, spectrum, out);
}

}  // namespace stoker::kernels::dsp
#endif

#else

bool stoker::kernels::dsp::has_kiss_fft() { return false; }

void stoker::kernels::dsp::transform_frames(Scratchpad& /*scratchpad*/, const Frames& /*frames*/,
                                            const Spectrum& /*spectrum*/,
                                            const Signals<float>& /*out*/) {
  throw ArgumentError(
      "this Stoker was built without KISS FFT. Install libkissfft-dev, or put its one header at "
      "include/kissfft/kissfft.hh under a folder in CMAKE_PREFIX_PATH, and build it again");
}

#endif
