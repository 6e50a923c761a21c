#pragma once

#include <stoker/kernels/elementwise/program.h>

#include <stoker/kernels/elementwise/chunk.cuh>

// The instructions that are `is_simple`. A word holds an integer extended by its sign, a bool as 0
// or 1, or the bits of a floating-point number.

namespace stoker::kernels {

template <class T, class Word>
__device__ __forceinline__ T from_word(Word word) {
  if constexpr (std::same_as<T, float>) {
    return __uint_as_float(static_cast<uint32_t>(word));
  } else if constexpr (std::same_as<T, double>) {
    return __longlong_as_double(static_cast<int64_t>(word));
  } else if constexpr (HalfFloat<T>) {
    T half;
    half.bits = static_cast<uint16_t>(word);
    return half;
  } else {
    return static_cast<T>(word);
  }
}

template <class Word, class T>
__device__ __forceinline__ Word to_word(T value) {
  if constexpr (std::same_as<T, float>) {
    return __float_as_uint(value);
  } else if constexpr (std::same_as<T, double>) {
    return static_cast<Word>(__double_as_longlong(value));
  } else if constexpr (HalfFloat<T>) {
    return value.bits;
  } else {
    return static_cast<Word>(value);
  }
}

/// Replaces each element of `a`, read as `T`, by a function of it.
template <class T, class V, class Function>
__device__ __forceinline__ void map_values(V& a, const Function& function) {
  a.assign([&](int k) { return to_word<typename V::Word>(function(from_word<T>(a[k]))); });
}

template <class T, class V, class Function>
__device__ __forceinline__ void map_values(V& a, const V& b, const Function& function) {
  a.assign([&](int k) {
    return to_word<typename V::Word>(function(from_word<T>(a[k]), from_word<T>(b[k])));
  });
}

constexpr bool is_signed_integer(DType dtype) {
  return is_integer(dtype) && !is_unsigned_integer(dtype);
}

/// If `dtype` is an integer, cuts each word down to it and extends it again.
template <class V>
__device__ __forceinline__ void wrap(V& values, DType dtype) {
  using Word = typename V::Word;
  const int bits = 8 << (static_cast<int>(dtype) % 4);  // Each sign has four sizes, in order.
  if (is_integer(dtype) && bits < 8 * static_cast<int>(sizeof(Word))) {
    const Word mask = (Word{1} << bits) - 1;
    const Word sign = is_unsigned_integer(dtype) ? 0 : Word{1} << (bits - 1);
    map_values<Word>(values, [&](Word word) { return ((word & mask) ^ sign) - sign; });
  }
}

/// Makes words of elements that were read from memory and extended with zeros.
template <class V>
__device__ __forceinline__ void extend(V& values, DType stored) {
  using Word = typename V::Word;
  if (stored == DType::Bool) {
    map_values<Word>(values, [](Word word) { return word != 0; });
  } else if (is_signed_integer(stored)) {
    wrap(values, stored);
  }
}

template <class Out, class In, class V>
__device__ __forceinline__ void convert_values(V& values) {
  if constexpr (sizeof(Out) <= sizeof(values[0]) && sizeof(In) <= sizeof(values[0])) {
    map_values<In>(values, [](In value) { return convert_element<Out>(value); });
  }
}

template <class Real, class V>
__device__ __forceinline__ void integers_to_reals(V& values, DType from) {
  if (is_signed_integer(from)) {
    convert_values<Real, std::make_signed_t<typename V::Word>>(values);
  } else {
    convert_values<Real, typename V::Word>(values);
  }
}

template <class V>
__device__ __forceinline__ void convert_step(V& values, DType from, DType to) {
  if (!is_floating(from)) {
    if (to == DType::Float32) {
      integers_to_reals<float>(values, from);
    } else if (to == DType::Float64) {
      integers_to_reals<double>(values, from);
    } else {
      wrap(values, to);
    }
  } else if (from == DType::Float16) {
    convert_values<float, Float16>(values);
  } else if (from == DType::BFloat16) {
    convert_values<float, BFloat16>(values);
  } else if (from == DType::Float64) {
    convert_values<float, double>(values);
  } else if (to == DType::Float16) {
    convert_values<Float16, float>(values);
  } else if (to == DType::BFloat16) {
    convert_values<BFloat16, float>(values);
  } else {
    convert_values<double, float>(values);
  }
}

template <class T>
__device__ __forceinline__ bool is_nan(T value) {
  if constexpr (std::floating_point<T>) {
    return isnan(value);
  } else {
    return false;
  }
}

/// The opcodes that depend on order.
template <class T, class V>
__device__ __forceinline__ void ordering_step(Opcode opcode, V& a, const V& b) {
  switch (opcode) {
    case Opcode::Minimum:
      return map_values<T>(a, b, [](T x, T y) { return x < y || is_nan(x) ? x : y; });
    case Opcode::Maximum:
      return map_values<T>(a, b, [](T x, T y) { return x > y || is_nan(x) ? x : y; });
    case Opcode::Less:
      return map_values<T>(a, b, [](T x, T y) { return x < y; });
    default:
      return map_values<T>(a, b, [](T x, T y) { return x <= y; });
  }
}

template <class T, class V>
__device__ __forceinline__ void real_step(Opcode opcode, V& a) {
  switch (opcode) {
    case Opcode::Negate:
      return map_values<T>(a, [](T x) { return -x; });
    case Opcode::Absolute:
      return map_values<T>(a, [](T x) { return fabs(x); });
    case Opcode::Floor:
      return map_values<T>(a, [](T x) { return floor(x); });
    case Opcode::Ceil:
      return map_values<T>(a, [](T x) { return ceil(x); });
    case Opcode::Sqrt:
      return map_values<T>(a, [](T x) { return sqrt(x); });
    case Opcode::Rsqrt:
      return map_values<T>(a, [](T x) { return 1 / sqrt(x); });
    case Opcode::Exp:
      return map_values<T>(a, [](T x) { return exp(x); });
    default:
      return map_values<T>(a, [](T x) { return log(x); });
  }
}

template <class T, class V>
__device__ __forceinline__ void real_step(Opcode opcode, V& a, const V& b) {
  switch (opcode) {
    case Opcode::Add:
      return map_values<T>(a, b, [](T x, T y) { return x + y; });
    case Opcode::Subtract:
      return map_values<T>(a, b, [](T x, T y) { return x - y; });
    case Opcode::Multiply:
      return map_values<T>(a, b, [](T x, T y) { return x * y; });
    case Opcode::Divide:
      return map_values<T>(a, b, [](T x, T y) { return x / y; });
    case Opcode::Equal:
      return map_values<T>(a, b, [](T x, T y) { return x == y; });
    default:
      return ordering_step<T>(opcode, a, b);
  }
}

// These two also take bools.

template <class V>
__device__ __forceinline__ void integer_step(Opcode opcode, DType dtype, V& a) {
  using T = typename V::Word;
  if (opcode == Opcode::Not) {
    map_values<T>(a, [&](T x) { return x ^ (dtype == DType::Bool ? T{1} : ~T{0}); });
  } else if (opcode == Opcode::Negate) {
    map_values<T>(a, [](T x) { return 0 - x; });
  } else {
    map_values<T>(a, [](T x) { return static_cast<std::make_signed_t<T>>(x) < 0 ? 0 - x : x; });
  }
}

template <class V>
__device__ __forceinline__ void integer_step(Opcode opcode, DType dtype, V& a, const V& b) {
  using T = typename V::Word;
  switch (opcode) {
    case Opcode::Add:
      return map_values<T>(a, b, [](T x, T y) { return x + y; });
    case Opcode::Subtract:
      return map_values<T>(a, b, [](T x, T y) { return x - y; });
    case Opcode::Multiply:
      return map_values<T>(a, b, [](T x, T y) { return x * y; });
    case Opcode::Equal:
      return map_values<T>(a, b, [](T x, T y) { return x == y; });
    case Opcode::And:
      return map_values<T>(a, b, [](T x, T y) { return x & y; });
    case Opcode::Or:
      return map_values<T>(a, b, [](T x, T y) { return x | y; });
    case Opcode::Xor:
      return map_values<T>(a, b, [](T x, T y) { return x ^ y; });
    default:
      return is_signed_integer(dtype) ? ordering_step<std::make_signed_t<T>>(opcode, a, b)
                                      : ordering_step<T>(opcode, a, b);
  }
}

/// Takes one argument or two, and leaves the result in `a`.
template <class V, class... Second>
__device__ __forceinline__ void simple_step(const Instruction& instruction, V& a,
                                            const Second&... b) {
  if (sizeof...(b) == 0 && instruction.opcode == Opcode::Convert) {
    convert_step(a, instruction.first, instruction.result);
  } else if (instruction.first == DType::Float32) {
    real_step<float>(instruction.opcode, a, b...);
  } else if (sizeof(a[0]) < sizeof(double) || instruction.first != DType::Float64) {
    integer_step(instruction.opcode, instruction.first, a, b...);
    wrap(a, instruction.result);
  } else if constexpr (sizeof(a[0]) == sizeof(double)) {
    real_step<double>(instruction.opcode, a, b...);
  }
}

}  // namespace stoker::kernels
