// These loops are plain C++, which the compiler vectorizes once for each of Highway's targets.
// Highway's own operations lack several of the type pairs, such as 8-bit multiplication.

#include <stoker/kernels/elementwise/loops.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/elementwise/loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

/// What to compute in. C++ would promote narrow unsigned integers to int, which can overflow.
template <class T>
using Wide = decltype(T{} + 0U);

struct Negate {
  template <class T>
  static T apply(T a) {
    return static_cast<T>(-static_cast<Wide<T>>(a));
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

// Bools are read as bytes, since other libraries store true as any nonzero value.
struct IsTrue {
  static uint8_t apply(uint8_t a) { return a != 0 ? 1 : 0; }
};

struct AreBothTrue {
  static uint8_t apply(uint8_t a, uint8_t b) { return IsTrue::apply(a) & IsTrue::apply(b); }
};

template <class Out>
struct Cast {
  template <class In>
  static Out apply(In a) {
    return static_cast<Out>(a);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number here.
  }
};

template <class Operation, class In>
void elementwise(std::byte* out, const std::byte* const* arguments, int64_t count) {
  const auto* a = reinterpret_cast<const In*>(arguments[0]);
  if constexpr (requires { Operation::apply(In{}); }) {
    auto* result = reinterpret_cast<decltype(Operation::apply(In{}))*>(out);
    for (int64_t i = 0; i < count; ++i) {
      result[i] = Operation::apply(a[i]);
    }
  } else {
    const auto* b = reinterpret_cast<const In*>(arguments[1]);
    auto* result = reinterpret_cast<In*>(out);
    for (int64_t i = 0; i < count; ++i) {
      result[i] = Operation::apply(a[i], b[i]);
    }
  }
}

template <class In>
void convert_to_float(std::byte* out, const std::byte* const* arguments, int64_t count) {
  kernels::to_float(arguments[0], dtype_of<In>, reinterpret_cast<float*>(out), count);
}

template <class Out>
void convert_from_float(std::byte* out, const std::byte* const* arguments, int64_t count) {
  kernels::from_float(reinterpret_cast<const float*>(arguments[0]), out, dtype_of<Out>, count);
}

/// Wrapping arithmetic gives the same bits whatever the sign, so unsigned loops serve both.
template <class Operation>
Loop arithmetic_loop(DType dtype) {
  return visit_dtype(dtype, []<class T>() -> Loop {
    if constexpr (std::floating_point<T>) {
      return elementwise<Operation, T>;
    } else {
      return elementwise<Operation, hwy::UnsignedFromSize<sizeof(T)>>;
    }
  });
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

Loop select_loop(Opcode opcode, DType result, DType argument) {
  switch (opcode) {
    case Opcode::Convert:
      return visit_dtype(result, [&]<class Out>() {
        return visit_dtype(argument, []<class In>() { return conversion_loop<Out, In>(); });
      });
    case Opcode::Negate:
      return arithmetic_loop<Negate>(result);
    case Opcode::Add:
      return arithmetic_loop<Add>(result);
    case Opcode::Subtract:
      return arithmetic_loop<Subtract>(result);
    case Opcode::Multiply:
      return result == DType::Bool ? elementwise<AreBothTrue, uint8_t>
                                   : arithmetic_loop<Multiply>(result);
    case Opcode::Divide:
      return result == DType::Float32 ? elementwise<Divide, float> : elementwise<Divide, double>;
    case Opcode::Operand:
      break;
  }
  return nullptr;
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(select_loop);

Loop find_loop(Opcode opcode, DType result, DType argument) {
  const Loop loop = HWY_DYNAMIC_DISPATCH(select_loop)(opcode, result, argument);
  if (loop == nullptr) {
    throw InternalError("opcode ", static_cast<int>(opcode), " has no loop from ", argument, " to ",
                        result);
  }
  return loop;
}

}  // namespace stoker::kernels
#endif
