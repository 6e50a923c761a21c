#include <stoker/kernels/elementwise/loops.h>
#include <stoker/kernels/simd.h>

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/elementwise/function_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/elementwise/functions-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

using Unary = double (*)(double);
using Binary = double (*)(double, double);

double reciprocal_root(double x) { return 1 / std::sqrt(x); }

/// In float64, glibc's cube root of 27 is not 3.
double cube_root(double x) { return static_cast<double>(std::cbrt(static_cast<long double>(x))); }

/// Computes the NaN lanes again. Lanes never affect each other, so position does not matter.
template <class T, class Scalar>
HWY_NOINLINE void settle(T* results, const T* a, const T* b, int64_t count, Scalar scalar) {
  for (int64_t i = 0; i < count; ++i) {
    if (!std::isnan(results[i])) {
      continue;
    }
    if constexpr (std::same_as<Scalar, Unary>) {
      results[i] = static_cast<T>(scalar(a[i]));
    } else {
      results[i] = static_cast<T>(scalar(a[i], b[i]));
    }
  }
}

/// `count` is a whole number of vectors. A function of one argument has it as both `a` and `b`.
template <class D, auto Vector, class Scalar, class T>
HWY_NOINLINE void map_vectors(T* out, const T* a, const T* b, int64_t count, Scalar scalar) {
  const D d;
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(d));
  for (int64_t i = 0; i < count; i += kLanes) {
    hn::Vec<D> y;
    if constexpr (std::same_as<Scalar, Unary>) {
      y = Vector(hn::LoadU(d, a + i));
    } else {
      y = Vector(hn::LoadU(d, a + i), hn::LoadU(d, b + i));
    }
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::IsNaN(y)))) {
      T results[kLanes];  // `out` may be an argument.
      hn::StoreU(y, d, results);
      settle(results, a + i, b + i, kLanes, scalar);
      y = hn::LoadU(d, results);
    }
    hn::StoreU(y, d, out + i);
  }
}

/// Gives `map` whole vectors, by padding the last few elements.
template <class T, class Scalar>
HWY_NOINLINE void map_all(void (*map)(T*, const T*, const T*, int64_t, Scalar), Scalar scalar,
                          std::byte* out, const std::byte* const* arguments, int64_t count) {
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(hn::ScalableTag<T>()));
  const auto* a = reinterpret_cast<const T*>(arguments[0]);
  const auto* b = reinterpret_cast<const T*>(arguments[std::same_as<Scalar, Unary> ? 0 : 1]);
  const int64_t whole = count - count % kLanes;
  map(reinterpret_cast<T*>(out), a, b, whole, scalar);
  if (whole < count) {
    T last_a[kLanes];
    T last_b[kLanes];
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      last_a[lane] = a[std::min(whole + lane, count - 1)];
      last_b[lane] = b[std::min(whole + lane, count - 1)];
    }
    map(last_a, last_a, last_b, kLanes, scalar);
    std::copy_n(last_a, count - whole, reinterpret_cast<T*>(out) + whole);
  }
}

template <class Lanes, auto Vector, Unary Scalar>
void unary(std::byte* out, const std::byte* const* arguments, int64_t count) {
  using D = typename Lanes::D;
  map_all(map_vectors<D, Vector, Unary, hn::TFromD<D>>, Scalar, out, arguments, count);
}

template <class Lanes, auto Vector, Binary Scalar>
void binary(std::byte* out, const std::byte* const* arguments, int64_t count) {
  using D = typename Lanes::D;
  map_all(map_vectors<D, Vector, Binary, hn::TFromD<D>>, Scalar, out, arguments, count);
}

template <class T>
Loop function_loop(Opcode opcode) {
  using F = Functions<T>;
  using Widening = Functions<T, double>;
  switch (opcode) {
    case Opcode::Remainder:
      return binary<Widening, Widening::fmod, std::fmod>;
    case Opcode::Power:
      return binary<Widening, Widening::pow, std::pow>;
    case Opcode::Atan2:
      return binary<F, F::atan2, std::atan2>;
    case Opcode::Floor:
      return unary<F, F::floor, std::floor>;
    case Opcode::Ceil:
      return unary<F, F::ceil, std::ceil>;
    case Opcode::Sqrt:
      return unary<F, F::sqrt, std::sqrt>;
    case Opcode::Rsqrt:
      return unary<F, F::rsqrt, reciprocal_root>;
    case Opcode::Cbrt:
      return unary<F, F::cbrt, cube_root>;
    case Opcode::Exp:
      return unary<F, F::exp, std::exp>;
    case Opcode::Log:
      return unary<F, F::log, std::log>;
    case Opcode::Log2:
      return unary<F, F::log2, std::log2>;
    case Opcode::Log10:
      return unary<F, F::log10, std::log10>;
    case Opcode::Sin:
      return unary<F, F::sin, std::sin>;
    case Opcode::Cos:
      return unary<F, F::cos, std::cos>;
    case Opcode::Tan:
      return unary<F, F::tan, std::tan>;
    case Opcode::Asin:
      return unary<F, F::asin, std::asin>;
    case Opcode::Acos:
      return unary<F, F::acos, std::acos>;
    case Opcode::Atan:
      return unary<F, F::atan, std::atan>;
    case Opcode::Sinh:
      return unary<F, F::sinh, std::sinh>;
    case Opcode::Cosh:
      return unary<F, F::cosh, std::cosh>;
    case Opcode::Tanh:
      return unary<F, F::tanh, std::tanh>;
    case Opcode::Asinh:
      return unary<F, F::asinh, std::asinh>;
    case Opcode::Acosh:
      return unary<F, F::acosh, std::acosh>;
    case Opcode::Atanh:
      return unary<F, F::atanh, std::atanh>;
    default:
      return nullptr;
  }
}

Loop select_function_loop(const Signature& signature) {
  if (signature.result == DType::Float32) {
    return function_loop<float>(signature.opcode);
  }
  return signature.result == DType::Float64 ? function_loop<double>(signature.opcode) : nullptr;
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(select_function_loop);

Loop find_function_loop(const Signature& signature) {
  return HWY_DYNAMIC_DISPATCH(select_function_loop)(signature);
}

}  // namespace stoker::kernels
#endif
