#pragma once

#include <stoker/kernels/elementwise/simple_steps.cuh>
#include <stoker/kernels/elementwise/trigonometry.cuh>

// The instructions that are not `is_simple`, one element at a time.

namespace stoker::kernels {

__device__ inline bool is_negative(uint64_t word, DType dtype) {
  return is_signed_integer(dtype) && static_cast<int64_t>(word) < 0;
}

/// Dividing the magnitudes wraps the least integer over -1. A zero divisor gives any value.
__device__ inline uint64_t integer_quotient(uint64_t a, uint64_t b, DType dtype) {
  const uint64_t dividend = is_negative(a, dtype) ? 0 - a : a;
  const uint64_t divisor = is_negative(b, dtype) ? 0 - b : b;
  const uint64_t quotient = dividend / max(divisor, uint64_t{1});
  return is_negative(a, dtype) != is_negative(b, dtype) ? 0 - quotient : quotient;
}

__device__ inline uint64_t integer_power(uint64_t base, uint64_t exponent, DType dtype) {
  if (is_negative(exponent, dtype)) {
    if (base != 1 && base != UINT64_MAX) {
      return 0;
    }
    exponent %= 2;
  }
  uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    power *= exponent % 2 != 0 ? base : 1;
  }
  return power;
}

/// An int64 with a uint64, in either order. Unless one is negative, both fit in uint64.
__device__ inline bool compare_across_signs(const Instruction& instruction, uint64_t a,
                                            uint64_t b) {
  if (is_negative(a, instruction.first) || is_negative(b, instruction.last)) {
    return instruction.opcode != Opcode::Equal && instruction.first == DType::Int64;
  }
  return a == b ? instruction.opcode != Opcode::Less : a < b && instruction.opcode != Opcode::Equal;
}

__device__ inline uint64_t integer_function(const Instruction& instruction, uint64_t a,
                                            uint64_t b) {
  if (is_comparison(instruction.opcode)) {
    return compare_across_signs(instruction, a, b) ? 1 : 0;
  }
  if (instruction.opcode == Opcode::CapToInt64) {
    return min(a, uint64_t{INT64_MAX});
  }
  if (instruction.opcode == Opcode::Power) {
    return integer_power(a, b, instruction.first);
  }
  const uint64_t quotient = integer_quotient(a, b, instruction.first);
  return instruction.opcode == Opcode::Divide ? quotient : a - quotient * b;
}

template <class T>
__device__ __forceinline__ T circular_function(Opcode opcode, T angle) {
  const auto [sine, cosine] = sine_and_cosine(angle);
  if (opcode == Opcode::Tan) {
    return sine / cosine;
  }
  return opcode == Opcode::Sin ? sine : cosine;
}

// CUDA's functions may miss a whole result by an ulp, which would change its floor. The next four
// make it exact, as it is on the CPU.

__device__ inline double binary_logarithm(double x) {
  const double y = log2(x);
  const bool is_power_of_two = to_word<uint64_t>(x) << 12 == 0;
  return is_power_of_two ? rint(y) : y;
}

__device__ inline double decimal_logarithm(double x) {
  const double y = log10(x);
  const double whole = rint(y);
  if (y == whole || !(fabs(y - whole) < 1e-14) || whole < 0 || whole > 22) {
    return y;
  }
  double power = 1;  // Exact up to 10^22.
  for (int digit = 0; digit < static_cast<int>(whole); ++digit) {
    power *= 10;
  }
  return power == x ? whole : y;
}

__device__ inline double cube_root(double x) {
  const double y = cbrt(x);
  const double whole = rint(y);
  return fabs(whole) <= 0x1p17 && whole * whole * whole == x ? whole : y;
}

__device__ inline double real_power(double x, double y) {
  if (y == 2) {
    return x * x;
  }
  if (y == 0.5 && x > 0) {
    return sqrt(x);
  }
  const double power = pow(x, y);
  return y >= 0 && x == rint(x) && y == rint(y) && fabs(power) < 0x1p50 ? rint(power) : power;
}

__device__ inline double real_function(Opcode opcode, double x, double y) {
  switch (opcode) {
    case Opcode::Remainder:
      return fmod(x, y);
    case Opcode::Power:
      return real_power(x, y);
    case Opcode::Atan2:
      return atan2(x, y);
    case Opcode::Cbrt:
      return cube_root(x);
    case Opcode::Log2:
      return binary_logarithm(x);
    case Opcode::Log10:
      return decimal_logarithm(x);
    case Opcode::Asin:
      return asin(x);
    case Opcode::Acos:
      return acos(x);
    case Opcode::Atan:
      return atan(x);
    case Opcode::Sinh:
      return sinh(x);
    case Opcode::Cosh:
      return cosh(x);
    case Opcode::Tanh:
      return tanh(x);
    case Opcode::Asinh:
      return asinh(x);
    case Opcode::Acosh:
      return acosh(x);
    case Opcode::Atanh:
      return atanh(x);
    default:
      return circular_function(opcode, x);
  }
}

/// The result is not yet wrapped. The rarer functions of float32 are computed in float64.
__device__ inline uint64_t heavy_function(const Instruction& instruction, uint64_t a, uint64_t b) {
  if (is_integer(instruction.first)) {
    return integer_function(instruction, a, b);
  }
  const Opcode opcode = instruction.opcode;
  const bool is_single = instruction.first == DType::Float32;
  const auto x = from_word<float>(a);
  const auto y = from_word<float>(b);
  if (is_single && opcode == Opcode::Power && (y == 2 || 2 * y != rintf(2 * y))) {
    return to_word<uint64_t>(y == 2 ? x * x : powf(x, y));
  }
  if (is_single && opcode == Opcode::Tanh) {
    return to_word<uint64_t>(tanhf(x));
  }
  if (is_single && opcode >= Opcode::Sin && opcode <= Opcode::Tan) {
    return to_word<uint64_t>(circular_function(opcode, x));
  }
  const double result = real_function(opcode, is_single ? x : from_word<double>(a),
                                      is_single ? y : from_word<double>(b));
  return is_single ? to_word<uint64_t>(static_cast<float>(result)) : to_word<uint64_t>(result);
}

/// The elements take turns in the first register, so that the code is there only once.
__device__ __forceinline__ void heavy_step(const Instruction& instruction, WideValues& a,
                                           WideValues& b) {
  constexpr int kLast = WideValues::kCount - 1;
#pragma unroll 1
  for (int turn = 0; turn <= kLast; ++turn) {
    const uint64_t result = heavy_function(instruction, a[0], b[0]);
    a.assign([&](int k) { return k < kLast ? a[k + 1] : result; });
    b.assign([&](int k) { return b[k < kLast ? k + 1 : k]; });
  }
  wrap(a, instruction.result);
}

}  // namespace stoker::kernels
