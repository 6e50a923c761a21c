// The complex Fourier transform of any length: KISS FFT's, with a vector for each number.

#if defined(STOKER_KERNELS_DSP_FOURIER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_KERNELS_DSP_FOURIER_INL_H
#undef STOKER_KERNELS_DSP_FOURIER_INL_H
#else
#define STOKER_KERNELS_DSP_FOURIER_INL_H
#endif

#include <stoker/core/rounding.h>
#include <stoker/kernels/dsp/spectrum.h>

#include <stoker/kernels/dsp/tiles-inl.h>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::dsp::HWY_NAMESPACE {

/// A real number in each lane. Without `alignas`, containers would not see how vectors align.
struct alignas(sizeof(Vector)) Real {
  Real() = default;
  HWY_INLINE Real(Vector values) : lanes(values) {}
  HWY_INLINE Real(double value) : lanes(hn::Set(Tag(), static_cast<float>(value))) {}

  HWY_INLINE Real operator-() const { return hn::Neg(lanes); }
  HWY_INLINE Real operator+(Real other) const { return hn::Add(lanes, other.lanes); }
  HWY_INLINE Real operator-(Real other) const { return hn::Sub(lanes, other.lanes); }
  HWY_INLINE Real operator*(Real other) const { return hn::Mul(lanes, other.lanes); }

  Vector lanes;
};

/// A complex number in each lane. An array of them is a tile of real and imaginary rows in turn.
struct Complex {
  Complex() = default;
  HWY_INLINE Complex(Real real_part, Real imaginary_part) : re(real_part), im(imaginary_part) {}

  HWY_INLINE Real real() const { return re; }
  HWY_INLINE Real imag() const { return im; }
  HWY_INLINE Complex conjugate() const { return {re, -im}; }
  HWY_INLINE Vector norm() const { return hn::MulAdd(re.lanes, re.lanes, (im * im).lanes); }

  HWY_INLINE Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
  HWY_INLINE Complex operator-(const Complex& z) const { return {re - z.re, im - z.im}; }
  HWY_INLINE Complex operator*(Real factor) const { return {re * factor, im * factor}; }
  HWY_INLINE Complex operator*(const Complex& z) const {
    return {hn::NegMulAdd(im.lanes, z.im.lanes, (re * z.re).lanes),
            hn::MulAdd(re.lanes, z.im.lanes, (im * z.re).lanes)};
  }
  HWY_INLINE void operator+=(const Complex& z) { *this = *this + z; }
  HWY_INLINE void operator*=(Real factor) { *this = *this * factor; }

  Real re;
  Real im;
};

HWY_INLINE float* as_tile(Complex* numbers) { return reinterpret_cast<float*>(numbers); }

// The library is included here, so that it is compiled for this target and finds `Complex` under
// the name `std::complex`. The standard one takes no vectors.
namespace kiss {
namespace std {  // NOLINT(bugprone-std-namespace-modification): it is not that namespace.

using namespace ::std;

template <class Scalar>
using complex = enable_if_t<is_floating_point_v<Scalar>, Complex>;

/// It is given only imaginary numbers, the same in every lane.
HWY_INLINE Complex exp(const Complex& z) {
  const double angle = hn::GetLane(z.im.lanes);
  return {cos(angle), sin(angle)};
}

}  // namespace std

#undef KISSFFT_CLASS_HH
#include <kissfft/kissfft.hh>
}  // namespace kiss

/// What the lanes of an array of `Complex` hold.
enum class Packing {
  /// A signal each.
  Many,
  /// Consecutive elements of one signal.
  One,
};

/// Sets the element `index` of an array, which for `Packing::Many` is that of every signal.
HWY_MAYBE_UNUSED static void set_element(Packing packing, Complex* array, int64_t index,
                                         std::complex<double> value) {
  if (packing == Packing::Many) {
    array[index] = {value.real(), value.imag()};
  } else {
    float* const real = as_tile(array + index / kLanes) + index % kLanes;
    real[0] = static_cast<float>(value.real());
    real[kLanes] = static_cast<float>(value.imag());
  }
}

/// For the lengths that `suits`. Only one thread may use it.
class FactoredFourier {
 public:
  static bool suits(Packing packing, int64_t length) {
    // Each element costs the library as many steps as the length's prime factors add up to.
    constexpr int64_t kLargestFactor = 13;
    return largest_prime_factor(length) <= kLargestFactor &&
           (packing == Packing::Many || length % (kLanes * kLanes) == 0);
  }

  FactoredFourier(Packing packing, int64_t length)
      : size_(packing == Packing::Many ? length : length / kLanes),
        down_(size_, false),
        across_(packing == Packing::Many ? 1 : kLanes, false),
        twiddles_(packing == Packing::Many ? 0 : size_) {
    for (int64_t index = 0; index < kLanes * std::ssize(twiddles_); ++index) {
      set_element(packing, twiddles_.data(), index,
                  unit_root(index / kLanes * (index % kLanes), length));
    }
  }

  /// The number of `Complex` in an array.
  int64_t size() const { return size_; }

  /// Transforms `data`. It may swap the two arrays.
  void transform(Complex*& data, Complex*& spare) const {
    down_.transform(data, spare);
    if (twiddles_.empty()) {
      std::swap(data, spare);
    } else {
      join_lanes(spare, data);
    }
  }

 private:
  /// The last step of Cooley and Tukey, from the transforms of every `kLanes`th element.
  void join_lanes(Complex* parts, Complex* whole) const {
    const int64_t squares = size_ / kLanes;
    for (int64_t square = 0; square < squares; ++square) {
      Complex* const rows = parts + square * kLanes;
      for (int64_t row = 0; row < kLanes; ++row) {
        rows[row] = rows[row] * twiddles_[square * kLanes + row];
      }
      Real turned[2 * kLanes];
      load_tile({as_tile(rows), kLanes, 2 * kLanes, 1}, 2 * kLanes,
                reinterpret_cast<float*>(turned));
      Complex columns[kLanes];
      for (int64_t row = 0; row < kLanes; ++row) {
        columns[row] = {turned[row], turned[kLanes + row]};
      }
      across_.transform(columns, rows);
      for (int64_t row = 0; row < kLanes; ++row) {
        whole[row * squares + square] = rows[row];
      }
    }
  }

  int64_t size_;
  kiss::kissfft<double> down_;
  kiss::kissfft<double> across_;
  std::vector<Complex> twiddles_;
};

/// For any length, in O(n log n). Those with a large prime factor become a convolution with a
/// chirp, by Bluestein's method, which takes two transforms of twice the length.
class Fourier {
 public:
  Fourier(Packing packing, int64_t length) : factored_(packing, padded_length(packing, length)) {
    const int64_t padded = padded_length(packing, length);
    if (padded == length) {
      return;
    }
    const Complex zero{0.0, 0.0};
    chirp_.assign(packing == Packing::Many ? length : divide_up(length, kLanes), zero);
    std::vector<Complex> filter(size(), zero);
    for (int64_t index = 0; index < length; ++index) {
      const std::complex<double> chirp = unit_root(index * index % (2 * length), 2 * length);
      const std::complex<double> weight = std::conj(chirp) / static_cast<double>(padded);
      set_element(packing, chirp_.data(), index, chirp);
      set_element(packing, filter.data(), index, weight);
      set_element(packing, filter.data(), (padded - index) % padded, weight);
    }
    std::vector<Complex> other(size());
    Complex* data = filter.data();
    Complex* spare = other.data();
    factored_.transform(data, spare);
    response_.swap(data == filter.data() ? filter : other);
  }

  int64_t size() const { return factored_.size(); }

  /// As `FactoredFourier`. What follows the signal in its last `Complex` must be finite.
  void transform(Complex*& data, Complex*& spare) const {
    if (chirp_.empty()) {
      factored_.transform(data, spare);
      return;
    }
    for (int64_t index = 0; index < size(); ++index) {
      data[index] = index < std::ssize(chirp_) ? data[index] * chirp_[index] : Complex(0.0, 0.0);
    }
    factored_.transform(data, spare);
    // Between conjugations, the transform is its own inverse.
    for (int64_t index = 0; index < size(); ++index) {
      data[index] = (data[index] * response_[index]).conjugate();
    }
    factored_.transform(data, spare);
    for (int64_t index = 0; index < std::ssize(chirp_); ++index) {
      data[index] = data[index].conjugate() * chirp_[index];
    }
  }

 private:
  static int64_t padded_length(Packing packing, int64_t length) {
    if (FactoredFourier::suits(packing, length)) {
      return length;
    }
    const int64_t unit = packing == Packing::Many ? 4 : kLanes * kLanes;
    int64_t padded = round_up(2 * length - 1, unit);
    while (largest_prime_factor(padded) > 5) {
      padded += unit;
    }
    return padded;
  }

  FactoredFourier factored_;
  std::vector<Complex> chirp_;
  std::vector<Complex> response_;
};

}  // namespace stoker::kernels::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
