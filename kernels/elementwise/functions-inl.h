// Fast functions of float32 and float64. Each gives NaN in any lane that it cannot compute
// accurately, such as one that is huge, subnormal or infinite, and leaves that to the C library.

#if defined(STOKER_KERNELS_ELEMENTWISE_FUNCTIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_KERNELS_ELEMENTWISE_FUNCTIONS_INL_H
#undef STOKER_KERNELS_ELEMENTWISE_FUNCTIONS_INL_H
#else
#define STOKER_KERNELS_ELEMENTWISE_FUNCTIONS_INL_H
#endif

#include <stoker/kernels/simd.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <cfloat>
#include <cmath>
#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Functions of vectors of `T` that have as many lanes as a full vector of `Widest`.
template <class T, class Widest = T>
struct Functions {
  using D = hn::Rebind<T, hn::ScalableTag<Widest>>;
  using V = hn::Vec<D>;
  using Mask = hn::Mask<D>;

  static V set(double value) { return hn::Set(D(), static_cast<T>(value)); }
  static V only(Mask is_handled, V y) { return hn::IfThenElse(is_handled, y, hn::NaN(D())); }
  static Mask is_within(V x, double least, double most) {
    return hn::And(hn::Ge(x, set(least)), hn::Le(x, set(most)));
  }

  /// Applies `Function` to the lanes in a range. The others hold `most` meanwhile.
  template <V (*Function)(D, V)>
  static HWY_INLINE V within(V x, double least, double most) {
    const Mask is_handled = is_within(x, least, most);
    return only(is_handled, Function(D(), hn::IfThenElse(is_handled, x, set(most))));
  }

  /// For an odd function with a slope of 1 at zero.
  template <V (*Function)(D, V)>
  static HWY_INLINE V odd(V x, double most) {
    constexpr double kTiny = 1e-9;
    return hn::IfThenElse(hn::Lt(hn::Abs(x), set(kTiny)), x,
                          hn::Xor(within<Function>(hn::Abs(x), kTiny, most), sign_of(x)));
  }

  static V sign_of(V x) { return hn::And(x, set(-0.0)); }

  /// Gives up results that may be whole, so that the floor of log2(8) is 3.
  static V unless_whole(V y) {
    const V error = hn::Mul(hn::Abs(y), set(8 * std::numeric_limits<T>::epsilon()));
    return only(hn::Ge(hn::Abs(hn::Sub(y, hn::Round(y))), error), y);
  }

  static V floor(V x) { return hn::CopySign(hn::Floor(x), x); }
  static V ceil(V x) { return hn::CopySign(hn::Ceil(x), x); }
  static V sqrt(V x) { return hn::Sqrt(x); }
  static V rsqrt(V x) { return hn::Div(set(1), hn::Sqrt(x)); }

  static V cbrt(V x) {
    const V root = within<positive_cbrt>(hn::Abs(x), FLT_MIN, FLT_MAX);
    return hn::IfThenElse(hn::Eq(x, set(0)), x, hn::Xor(unless_whole(root), sign_of(x)));
  }

  static V exp(V x) { return within<hn::Exp>(x, -700, kLargestExponent); }

  static HWY_INLINE V log(V x) {
    return hn::IfThenElse(hn::Eq(x, set(0)), set(-HUGE_VAL), within<hn::Log>(x, FLT_MIN, FLT_MAX));
  }
  static V log2(V x) { return unless_whole(hn::Mul(log(x), set(std::numbers::log2e))); }
  static V log10(V x) { return unless_whole(hn::Mul(log(x), set(std::numbers::log10e))); }

  static HWY_INLINE V sin(V x) { return between_zero_and_peak(x, odd<hn::Sin>(x, kLargestAngle)); }
  static HWY_INLINE V cos(V x) {
    return between_zero_and_peak(x, within<hn::Cos>(hn::Abs(x), 0, kLargestAngle));
  }
  static V tan(V x) { return hn::Div(sin(x), cos(x)); }
  static V asin(V x) { return odd<hn::Asin>(x, 1); }
  static V acos(V x) { return within<hn::Acos>(x, -1, 1); }
  static V atan(V x) { return odd<hn::Atan>(x, FLT_MAX); }

  static V sinh(V x) { return odd<hn::Sinh>(x, kLargestExponent); }
  static V cosh(V x) {
    const V grown = exp(hn::Abs(x));
    return hn::Mul(hn::Add(grown, hn::Div(set(1), grown)), set(0.5));
  }
  static V tanh(V x) {
    constexpr double kSaturated = 20;
    const Mask is_saturated = hn::Gt(hn::Abs(x), set(kSaturated));
    return hn::IfThenElse(is_saturated, hn::CopySign(set(1), x), odd<hn::Tanh>(x, kSaturated));
  }
  static V asinh(V x) { return odd<hn::Asinh>(x, 1e18); }
  static V acosh(V x) { return within<hn::Acosh>(x, 1, 1e18); }
  static V atanh(V x) { return odd<hn::Atanh>(x, 1 - FLT_EPSILON); }

  static V atan2(V y, V x) {
    const Mask is_steep = hn::Gt(hn::Abs(y), hn::Abs(x));
    const V slope = hn::Div(hn::IfThenElse(is_steep, x, y), hn::IfThenElse(is_steep, y, x));
    V angle = odd<hn::Atan>(hn::Abs(slope), 1);
    angle = hn::IfThenElse(is_steep, hn::Sub(set(std::numbers::pi / 2), angle), angle);
    angle = hn::IfThenElse(hn::Lt(x, set(0)), hn::Sub(set(std::numbers::pi), angle), angle);
    return hn::CopySign(angle, y);
  }

  // The last two need a wider type to be accurate, which float64 does not have.

  static V pow(V x, V y) {
    const Mask is_square = hn::Eq(y, set(2));
    if constexpr (sizeof(T) < sizeof(Widest)) {
      if (!hn::AllTrue(D(), is_square)) {
        return hn::IfThenElse(is_square, hn::Mul(x, x), pow_by_logarithm(x, y));
      }
    }
    return only(is_square, hn::Mul(x, x));
  }

  static V fmod([[maybe_unused]] V x, [[maybe_unused]] V y) {
    if constexpr (sizeof(T) < sizeof(Widest)) {
      // Up to this size the quotient truncates to the true one, and its product is exact.
      const auto quotient = hn::Trunc(hn::Div(widen(x), widen(y)));
      const auto rest = hn::Sub(widen(x), hn::Mul(quotient, widen(y)));
      const auto is_exact = Wider::is_within(quotient, -0x1p26, 0x1p26);
      return hn::CopySign(hn::DemoteTo(D(), Wider::only(is_exact, rest)), x);
    } else {
      return hn::NaN(D());
    }
  }

 private:
  template <class, class>
  friend struct Functions;

  using Wider = Functions<Widest>;

  static constexpr double kLargestExponent = 88;
  static constexpr double kLargestAngle = 39000;

  static auto widen(V x) { return hn::PromoteTo(typename Wider::D(), x); }

  /// Near a zero of the sine or cosine, reducing the angle has cancelled most of its digits. At a
  /// peak the result must be exactly 1.
  static V between_zero_and_peak(V x, V y) {
    const Mask is_below_peak = hn::Lt(hn::Abs(y), set(1 - 2 * std::numeric_limits<T>::epsilon()));
    return only(hn::And(is_below_peak, hn::Ge(hn::Abs(y), hn::Mul(hn::Abs(x), set(0x1p-20)))), y);
  }

  static HWY_INLINE V positive_cbrt(D d, V x) {
    const V third = set(1.0 / 3);
    const V guess = hn::Exp(d, hn::Mul(hn::Log(d, x), third));
    const V excess = hn::Sub(guess, hn::Div(x, hn::Mul(guess, guess)));
    return hn::NegMulAdd(excess, third, guess);  // One step of Newton's method.
  }

  /// From the constant term up. The even and odd terms are summed side by side, for less latency.
  template <size_t Count>
  static HWY_INLINE V polynomial(V x, const double (&terms)[Count]) {
    static_assert(Count % 2 == 0);
    const V square = hn::Mul(x, x);
    V evens = set(terms[Count - 2]);
    V odds = set(terms[Count - 1]);
    for (size_t i = Count - 2; i > 0; i -= 2) {
      evens = hn::MulAdd(evens, square, set(terms[i - 2]));
      odds = hn::MulAdd(odds, square, set(terms[i - 1]));
    }
    return hn::MulAdd(odds, x, evens);
  }

  // These two work in float64 on values of float32's range, to the 11 digits that its powers need.

  static HWY_INLINE V rough_log2(V x) {
    const hn::RebindToUnsigned<D> du;
    // x is 2^exponent times a fraction between the square roots of 1/2 and 2.
    const auto bits = hn::BitCast(du, x);
    const auto one = hn::BitCast(du, set(1));
    const auto offset = hn::Sub(one, hn::BitCast(du, set(std::numbers::sqrt2 / 2)));
    const auto biased = hn::ShiftRight<52>(hn::Add(bits, offset));
    const V fraction = hn::BitCast(D(), hn::Add(hn::Sub(bits, hn::ShiftLeft<52>(biased)), one));
    const V exponent = hn::Sub(hn::Or(hn::BitCast(D(), biased), set(0x1p52)), set(0x1p52 + 1023));

    const V s = hn::Div(hn::Sub(fraction, set(1)), hn::Add(fraction, set(1)));
    const V series = polynomial(
        hn::Mul(s, s), {1.0, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15});
    const V y = hn::MulAdd(hn::Mul(s, set(2 * std::numbers::log2e)), series, exponent);
    return hn::IfThenElse(hn::Eq(x, set(0)), set(-HUGE_VAL), only(hn::Le(x, set(FLT_MAX)), y));
  }

  static HWY_INLINE V rough_exp2(V x) {
    const hn::RebindToUnsigned<D> du;
    const V rounder = set(0x1.8p52);  // Adding it leaves the nearest integer in the low bits.
    const V shifted = hn::Add(x, rounder);
    const V rest = hn::Mul(hn::Sub(x, hn::Sub(shifted, rounder)), set(std::numbers::ln2));
    const V series = polynomial(rest, {1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720,
                                       1.0 / 5040, 1.0 / 40320, 1.0 / 362880});
    const auto bits = hn::Add(hn::BitCast(du, series), hn::ShiftLeft<52>(hn::BitCast(du, shifted)));
    return hn::IfThenZeroElse(hn::Lt(x, set(-200)),
                              only(hn::Le(x, set(127)), hn::BitCast(D(), bits)));
  }

  static HWY_INLINE V pow_by_logarithm(V x, V y) {
    const auto exponent = hn::Mul(Wider::rough_log2(widen(hn::Abs(x))), widen(y));
    const V magnitude = hn::DemoteTo(D(), Wider::rough_exp2(exponent));
    const Mask is_whole = hn::Eq(hn::Floor(y), y);
    const V half = hn::Mul(y, set(0.5));
    const Mask is_odd = hn::AndNot(hn::Eq(hn::Floor(half), half), is_whole);
    return only(hn::Or(is_whole, hn::Ge(x, set(0))),
                hn::IfThenElse(is_odd, hn::CopySign(magnitude, x), magnitude));
  }
};

}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
