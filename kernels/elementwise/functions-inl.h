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

  static HWY_INLINE V sin(V x) { return unless_cancelled(x, odd<hn::Sin>(x, kLargestAngle)); }
  static HWY_INLINE V cos(V x) {
    return unless_cancelled(x, within<hn::Cos>(hn::Abs(x), 0, kLargestAngle));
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
  using Wider = Functions<Widest>;

  static constexpr double kLargestExponent = 88;
  static constexpr double kLargestAngle = 39000;

  static auto widen(V x) { return hn::PromoteTo(typename Wider::D(), x); }

  /// Near a zero of the sine or cosine, reducing the angle has cancelled most of its digits.
  static V unless_cancelled(V x, V y) {
    return only(hn::Ge(hn::Abs(y), hn::Mul(hn::Abs(x), set(0x1p-20))), y);
  }

  static HWY_INLINE V positive_cbrt(D d, V x) {
    const V third = set(1.0 / 3);
    const V guess = hn::Exp(d, hn::Mul(hn::Log(d, x), third));
    const V excess = hn::Sub(guess, hn::Div(x, hn::Mul(guess, guess)));
    return hn::NegMulAdd(excess, third, guess);  // One step of Newton's method.
  }

  static HWY_INLINE V pow_by_logarithm(V x, V y) {
    const auto exponent = hn::Mul(Wider::log(widen(hn::Abs(x))), widen(y));
    const auto power = hn::IfThenZeroElse(hn::Lt(exponent, Wider::set(-200)), Wider::exp(exponent));
    const V magnitude = hn::DemoteTo(D(), power);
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
