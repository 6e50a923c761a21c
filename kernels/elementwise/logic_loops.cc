#include <stoker/kernels/elementwise/loops.h>
#include <stoker/kernels/simd.h>

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/elementwise/logic_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/elementwise/plain_loop-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

struct Minimum {
  template <class T>
  static T apply(T a, T b) {
    const T least = a < b ? a : b;  // Which is b if either is NaN.
    return std::floating_point<T> && std::isnan(a) ? a : least;
  }
};

struct Maximum {
  template <class T>
  static T apply(T a, T b) {
    const T most = a > b ? a : b;
    return std::floating_point<T> && std::isnan(a) ? a : most;
  }
};

struct Equal {
  template <class T>
  static uint8_t apply(T a, T b) {
    return a == b;
  }
};

struct Less {
  template <class T>
  static uint8_t apply(T a, T b) {
    return a < b;
  }
};

struct LessEqual {
  template <class T>
  static uint8_t apply(T a, T b) {
    return a <= b;
  }
};

/// Compares an int64 with a uint64, in either order. Unless one is negative, both fit in uint64.
template <class Comparison>
struct AcrossSigns {
  static uint8_t apply(int64_t a, uint64_t b) {
    return a < 0 ? Comparison::apply(0, 1) : Comparison::apply(static_cast<uint64_t>(a), b);
  }
  static uint8_t apply(uint64_t a, int64_t b) {
    return b < 0 ? Comparison::apply(1, 0) : Comparison::apply(a, static_cast<uint64_t>(b));
  }
};

struct Not {
  static uint8_t apply(uint8_t a) { return static_cast<uint8_t>(~a); }
};

struct IsFalse {
  static uint8_t apply(uint8_t a) { return a == 0 ? 1 : 0; }
};

struct And {
  static uint8_t apply(uint8_t a, uint8_t b) { return a & b; }
};

struct Or {
  static uint8_t apply(uint8_t a, uint8_t b) { return a | b; }
};

struct Xor {
  static uint8_t apply(uint8_t a, uint8_t b) { return a ^ b; }
};

template <class Operation>
struct OnBools {
  static uint8_t apply(uint8_t a, uint8_t b) {
    return Operation::apply(IsTrue::apply(a), IsTrue::apply(b));
  }
};

template <class Operation, int64_t ElementSize>
void on_each_byte(std::byte* out, const std::byte* const* arguments, int64_t count) {
  elementwise<Operation, uint8_t>(out, arguments, count * ElementSize);
}

template <class Operation, class BoolOperation = OnBools<Operation>>
Loop bitwise_loop(DType dtype) {
  if (dtype == DType::Bool) {
    return elementwise<BoolOperation, uint8_t>;
  }
  return visit_dtype(dtype, []<class T>() -> Loop { return on_each_byte<Operation, sizeof(T)>; });
}

template <class Operation>
Loop ordering_loop(DType dtype) {
  return visit_dtype(dtype, []<class T>() -> Loop {
    if constexpr (HalfFloat<T> || std::same_as<T, bool>) {
      return nullptr;
    } else {
      return elementwise<Operation, T>;
    }
  });
}

template <class Comparison>
Loop comparison_loop(DType first, DType last) {
  if (first != last) {
    return first == DType::Int64 ? elementwise<AcrossSigns<Comparison>, int64_t, uint64_t>
                                 : elementwise<AcrossSigns<Comparison>, uint64_t, int64_t>;
  }
  if constexpr (std::same_as<Comparison, Equal>) {
    return signless_loop<Equal>(first);
  } else {
    return ordering_loop<Comparison>(first);
  }
}

Loop select_logic_loop(const Signature& signature) {
  const DType dtype = signature.first;
  switch (signature.opcode) {
    case Opcode::Minimum:
      return ordering_loop<Minimum>(dtype);
    case Opcode::Maximum:
      return ordering_loop<Maximum>(dtype);
    case Opcode::Equal:
      return comparison_loop<Equal>(dtype, signature.last);
    case Opcode::Less:
      return comparison_loop<Less>(dtype, signature.last);
    case Opcode::LessEqual:
      return comparison_loop<LessEqual>(dtype, signature.last);
    case Opcode::Not:
      return bitwise_loop<Not, IsFalse>(dtype);
    case Opcode::And:
      return bitwise_loop<And>(dtype);
    case Opcode::Or:
      return bitwise_loop<Or>(dtype);
    case Opcode::Xor:
      return bitwise_loop<Xor>(dtype);
    default:
      return nullptr;
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(select_logic_loop);

Loop find_logic_loop(const Signature& signature) {
  return HWY_DYNAMIC_DISPATCH(select_logic_loop)(signature);
}

}  // namespace stoker::kernels
#endif
