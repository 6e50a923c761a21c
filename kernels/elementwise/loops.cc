#include <stoker/kernels/elementwise/loops.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/elementwise/loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/elementwise/plain_loop-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

struct Negate {
  template <class T>
  static T apply(T a) {
    return static_cast<T>(-static_cast<Wide<T>>(a));
  }
};

struct Absolute {
  template <class T>
  static T apply(T a) {
    if constexpr (std::floating_point<T>) {
      return std::fabs(a);
    } else {
      return static_cast<std::make_signed_t<T>>(a) < 0 ? Negate::apply(a) : a;
    }
  }
};

struct Add {
  template <class T>
  static T apply(T a, T b) {
    return static_cast<T>(static_cast<Wide<T>>(a) + b);
  }
};

struct Subtract {
  template <class T>
  static T apply(T a, T b) {
    return static_cast<T>(static_cast<Wide<T>>(a) - b);
  }
};

struct Multiply {
  template <class T>
  static T apply(T a, T b) {
    return static_cast<T>(static_cast<Wide<T>>(a) * b);
  }
};

struct Divide {
  template <class T>
  static T apply(T a, T b) {
    return a / b;
  }
};

struct CapToInt64 {
  static uint64_t apply(uint64_t a) { return a > INT64_MAX ? INT64_MAX : a; }
};

template <class Out>
struct Cast {
  template <class In>
  static Out apply(In a) {
    return static_cast<Out>(a);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number here.
  }
};

template <class In>
void convert_to_float(std::byte* out, const std::byte* const* arguments, int64_t count) {
  kernels::to_float(arguments[0], dtype_of<In>, reinterpret_cast<float*>(out), count);
}

template <class Out>
void convert_from_float(std::byte* out, const std::byte* const* arguments, int64_t count) {
  kernels::from_float(reinterpret_cast<const float*>(arguments[0]), out, dtype_of<Out>, count);
}

template <class Out, class In>
Loop conversion_loop() {
  if constexpr (std::same_as<Out, float>) {
    return convert_to_float<In>;
  } else if constexpr (std::same_as<In, float>) {
    return convert_from_float<Out>;
  } else if constexpr (std::same_as<In, bool>) {
    return elementwise<IsTrue, uint8_t>;
  } else if constexpr (std::integral<In> && std::same_as<Out, double>) {
    return elementwise<Cast<double>, In>;
  } else if constexpr (std::integral<In> && std::integral<Out> && !std::same_as<Out, bool>) {
    // The source's sign matters only when it is extended.
    using Source = std::conditional_t<(sizeof(Out) > sizeof(In)), In, std::make_unsigned_t<In>>;
    return elementwise<Cast<std::make_unsigned_t<Out>>, Source>;
  } else {
    return nullptr;
  }
}

Loop select_loop(const Signature& signature) {
  const DType dtype = signature.result;
  switch (signature.opcode) {
    case Opcode::Convert:
      return visit_dtype(dtype, [&]<class Out>() {
        return visit_dtype(signature.first, []<class In>() { return conversion_loop<Out, In>(); });
      });
    case Opcode::CapToInt64:
      return elementwise<CapToInt64, uint64_t>;
    case Opcode::Negate:
      return signless_loop<Negate>(dtype);
    case Opcode::Absolute:
      return signless_loop<Absolute>(dtype);
    case Opcode::Add:
      return signless_loop<Add>(dtype);
    case Opcode::Subtract:
      return signless_loop<Subtract>(dtype);
    case Opcode::Multiply:
      return signless_loop<Multiply>(dtype);
    case Opcode::Divide:
      if (is_integer(dtype)) {
        return nullptr;
      }
      return dtype == DType::Float32 ? elementwise<Divide, float> : elementwise<Divide, double>;
    default:
      return nullptr;
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(select_loop);

Loop find_loop(const Signature& signature) {
  Loop loop = HWY_DYNAMIC_DISPATCH(select_loop)(signature);
  for (const auto find : {find_logic_loop, find_integer_loop, find_function_loop}) {
    loop = loop != nullptr ? loop : find(signature);
  }
  if (loop == nullptr) {
    throw InternalError("opcode ", static_cast<int>(signature.opcode), " has no loop from ",
                        signature.first, " to ", signature.result);
  }
  return loop;
}

}  // namespace stoker::kernels
#endif
