#include <stoker/kernels/elementwise/loops.h>
#include <stoker/kernels/elementwise/zero_division.h>
#include <stoker/kernels/simd.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/elementwise/integer_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/elementwise/plain_loop-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

struct Divide {
  static constexpr Opcode kOpcode = Opcode::Divide;

  /// A real quotient truncates to the exact one if the significand is wider than the integers, and
  /// unlike integer division it has vector instructions.
  template <class T>
  static T apply(T a, T b) {
    if constexpr (sizeof(T) <= 2) {
      return static_cast<T>(static_cast<int32_t>(static_cast<float>(a) / static_cast<float>(b)));
    } else {
      // The least integer over -1 overflows. Dividing by 1 and negating wraps instead.
      using Bits = std::make_unsigned_t<T>;
      const Bits flip = Bits{0} - (std::is_signed_v<T> && b == static_cast<T>(-1));
      const auto divisor = static_cast<T>((static_cast<Bits>(b) ^ flip) - flip);
      using Work = std::conditional_t<sizeof(T) == 4, double, T>;
      const auto quotient = static_cast<T>(static_cast<Work>(a) / static_cast<Work>(divisor));
      return static_cast<T>((static_cast<Bits>(quotient) ^ flip) - flip);
    }
  }
};

struct Remainder {
  static constexpr Opcode kOpcode = Opcode::Remainder;

  template <class T>
  static T apply(T a, T b) {
    using Bits = Wide<std::make_unsigned_t<T>>;
    return static_cast<T>(static_cast<Bits>(a) -
                          static_cast<Bits>(Divide::apply(a, b)) * static_cast<Bits>(b));
  }
};

template <class T>
HWY_NOINLINE bool has_zero(const T* values, int64_t count) {
  T found = 0;
  for (int64_t i = 0; i < count; ++i) {
    found |= values[i] == 0 ? 1 : 0;
  }
  return found != 0;
}

template <class Operation, class T>
void divide(std::byte* out, const std::byte* const* arguments, int64_t count) {
  const auto* divisors = reinterpret_cast<const std::make_unsigned_t<T>*>(arguments[1]);
  if (has_zero(divisors, count)) {
    const int64_t index = std::find(divisors, divisors + count, 0U) - divisors;
    refuse_zero_division(Operation::kOpcode, reinterpret_cast<const T*>(arguments[0])[index]);
  }
  elementwise<Operation, T>(out, arguments, count);
}

constexpr int64_t kPowerBlock = 256;

/// Squares and multiplies a whole block for each bit of the exponents, which vectorizes. Returns
/// the bits that are set in any exponent.
template <class Bits>
HWY_NOINLINE Bits raise_block(Bits* HWY_RESTRICT powers, const Bits* bases, const Bits* exponents,
                              int64_t count) {
  Bits squares[kPowerBlock];
  Bits used = 0;
  for (int64_t i = 0; i < count; ++i) {
    used |= exponents[i];
    squares[i] = bases[i];
    powers[i] = (exponents[i] & 1U) != 0 ? squares[i] : Bits{1};
  }
  for (Bits bit = 2; bit != 0 && bit <= used; bit = static_cast<Bits>(bit << 1U)) {
    for (int64_t i = 0; i < count; ++i) {
      squares[i] = static_cast<Bits>(static_cast<Wide<Bits>>(squares[i]) * squares[i]);
      const Bits factor = (exponents[i] & bit) != 0 ? squares[i] : Bits{1};
      powers[i] = static_cast<Bits>(static_cast<Wide<Bits>>(powers[i]) * factor);
    }
  }
  return used;
}

/// 1 over a power truncates to 0 unless the base is 1 or -1, and those are right already.
template <class T>
void apply_negative_exponents(T* powers, const T* bases, const T* exponents, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    if (exponents[i] < 0 && bases[i] == 0) {
      refuse_zero_division(Opcode::Power, exponents[i]);
    }
    if (exponents[i] < 0 && bases[i] != 1 && bases[i] != -1) {
      powers[i] = 0;
    }
  }
}

template <class T>
void power(std::byte* out, const std::byte* const* arguments, int64_t count) {
  using Bits = std::make_unsigned_t<T>;
  for (int64_t done = 0; done < count; done += kPowerBlock) {
    const int64_t size = std::min(kPowerBlock, count - done);
    const T* bases = reinterpret_cast<const T*>(arguments[0]) + done;
    const T* exponents = reinterpret_cast<const T*>(arguments[1]) + done;
    T powers[kPowerBlock];
    [[maybe_unused]] const Bits used =
        raise_block(reinterpret_cast<Bits*>(powers), reinterpret_cast<const Bits*>(bases),
                    reinterpret_cast<const Bits*>(exponents), size);
    if constexpr (std::is_signed_v<T>) {
      if (static_cast<T>(used) < 0) {
        apply_negative_exponents(powers, bases, exponents, size);
      }
    }
    std::copy_n(powers, size, reinterpret_cast<T*>(out) + done);
  }
}

Loop select_integer_loop(const Signature& signature) {
  return visit_dtype(signature.result, [&]<class T>() -> Loop {
    if constexpr (is_integer(dtype_of<T>)) {
      switch (signature.opcode) {
        case Opcode::Divide:
          return divide<Divide, T>;
        case Opcode::Remainder:
          return divide<Remainder, T>;
        case Opcode::Power:
          return power<T>;
        default:
          break;
      }
    }
    return nullptr;
  });
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(select_integer_loop);

Loop find_integer_loop(const Signature& signature) {
  return HWY_DYNAMIC_DISPATCH(select_integer_loop)(signature);
}

}  // namespace stoker::kernels
#endif
