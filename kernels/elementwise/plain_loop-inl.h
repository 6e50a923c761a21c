// Loops in plain C++, which the compiler vectorizes once for each of Highway's targets. Highway's
// own operations lack several of the type pairs, such as 8-bit multiplication.

#if defined(STOKER_KERNELS_ELEMENTWISE_PLAIN_LOOP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOKER_KERNELS_ELEMENTWISE_PLAIN_LOOP_INL_H
#undef STOKER_KERNELS_ELEMENTWISE_PLAIN_LOOP_INL_H
#else
#define STOKER_KERNELS_ELEMENTWISE_PLAIN_LOOP_INL_H
#endif

#include <stoker/kernels/elementwise/loops.h>
#include <stoker/kernels/simd.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {

/// What to compute in. C++ would promote narrow unsigned integers to int, which can overflow.
template <class T>
using Wide = decltype(T{} + 0U);

/// Bools are read as bytes, since other libraries store true as any nonzero value.
struct IsTrue {
  static uint8_t apply(uint8_t a) { return a != 0 ? 1 : 0; }
};

/// The `Loop` of `Operation::apply`, which takes one element or two.
template <class Operation, class First, class Second = First>
void elementwise(std::byte* out, const std::byte* const* arguments, int64_t count) {
  const auto* a = reinterpret_cast<const First*>(arguments[0]);
  if constexpr (requires { Operation::apply(First{}); }) {
    auto* result = reinterpret_cast<decltype(Operation::apply(First{}))*>(out);
    for (int64_t i = 0; i < count; ++i) {
      result[i] = Operation::apply(a[i]);
    }
  } else {
    const auto* b = reinterpret_cast<const Second*>(arguments[1]);
    auto* result = reinterpret_cast<decltype(Operation::apply(First{}, Second{}))*>(out);
    for (int64_t i = 0; i < count; ++i) {
      result[i] = Operation::apply(a[i], b[i]);
    }
  }
}

/// For an operation that gives the same bits whatever the sign, so that unsigned loops serve both.
template <class Operation>
Loop signless_loop(DType dtype) {
  return visit_dtype(dtype, []<class T>() -> Loop {
    if constexpr (std::floating_point<T>) {
      return elementwise<Operation, T>;
    } else {
      return elementwise<Operation, hwy::UnsignedFromSize<sizeof(T)>>;
    }
  });
}

}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
