#pragma once

#include <stoker/core/enum_names.h>
#include <stoker/core/error.h>
#include <stoker/core/float16.h>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace stoker {

/// The type of a tensor's elements. The numbers are DALI's, and never change.
enum class DType : uint8_t {
  UInt8 = 0,
  UInt16 = 1,
  UInt32 = 2,
  UInt64 = 3,
  Int8 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  Float16 = 8,
  Float32 = 9,
  Float64 = 10,
  Bool = 11,
  BFloat16 = 32,
};

/// Every dtype with its NumPy name.
std::span<const EnumName> enum_names(DType);

constexpr bool is_unsigned_integer(DType dtype) { return dtype <= DType::UInt64; }
constexpr bool is_integer(DType dtype) { return dtype <= DType::Int64; }
constexpr bool is_floating(DType dtype) { return !is_integer(dtype) && dtype != DType::Bool; }
constexpr bool is_half(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

/// Calls `visitor.operator()<T>()` with the C++ type of `dtype`, as in
/// `visit_dtype(dtype, [&]<class T>() { ... })`.
template <class Visitor>
constexpr decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  switch (dtype) {
    case DType::UInt8:
      return visitor.template operator()<uint8_t>();
    case DType::UInt16:
      return visitor.template operator()<uint16_t>();
    case DType::UInt32:
      return visitor.template operator()<uint32_t>();
    case DType::UInt64:
      return visitor.template operator()<uint64_t>();
    case DType::Int8:
      return visitor.template operator()<int8_t>();
    case DType::Int16:
      return visitor.template operator()<int16_t>();
    case DType::Int32:
      return visitor.template operator()<int32_t>();
    case DType::Int64:
      return visitor.template operator()<int64_t>();
    case DType::Float16:
      return visitor.template operator()<Float16>();
    case DType::Float32:
      return visitor.template operator()<float>();
    case DType::Float64:
      return visitor.template operator()<double>();
    case DType::Bool:
      return visitor.template operator()<bool>();
    case DType::BFloat16:
      return visitor.template operator()<BFloat16>();
  }
  throw InternalError("there is no dtype number ", static_cast<int>(dtype));
}

/// Bytes per element.
constexpr int64_t size_of(DType dtype) {
  return visit_dtype(dtype, []<class T>() { return int64_t{sizeof(T)}; });
}

/// Either of the 16-bit floating-point types.
template <class T>
concept HalfFloat = std::same_as<T, Float16> || std::same_as<T, BFloat16>;

/// A C++ type that has a dtype.
template <class T>
concept Element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || HalfFloat<T>;

/// The dtype of the C++ type `T`.
template <Element T>
inline constexpr DType dtype_of = [] {
  if constexpr (std::same_as<T, bool>) {
    return DType::Bool;
  } else if constexpr (HalfFloat<T>) {
    return std::same_as<T, Float16> ? DType::Float16 : DType::BFloat16;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? DType::Float32 : DType::Float64;
  } else {
    constexpr DType narrowest = std::is_signed_v<T> ? DType::Int8 : DType::UInt8;
    return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
  }
}();

}  // namespace stoker
