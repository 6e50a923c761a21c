#pragma once

#include <stoker/core/dtype.h>

#include <limits>
#include <utility>

// Elements on the device: their conversion, and moving several at a time.

namespace stoker::kernels {

/// `kCount` adjacent elements, which are loaded and stored in as few instructions as possible. Its
/// address must be a multiple of its size, or of 16 if it is larger.
template <class T, int kCount>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Packet {
  T items[kCount];
};

/// Whether `pointer` is a multiple of `bytes`, a power of two.
__host__ __device__ inline bool is_aligned(const void* pointer, size_t bytes) {
  return (reinterpret_cast<uintptr_t>(pointer) & (bytes - 1)) == 0;
}

/// `visit_dtype` without its `throw`, which a kernel cannot have. A user's `bool` may be any byte.
template <class Visitor>
__device__ __forceinline__ decltype(auto) switch_dtype(DType dtype, const Visitor& visitor) {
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
    case DType::BFloat16:
      return visitor.template operator()<BFloat16>();
    default:
      return visitor.template operator()<bool>();
  }
}

/// `stoker::convert` for kernels, with the same result but for the payload of a NaN.
template <Element Out, Element In>
__device__ __forceinline__ Out convert_element(In value) {
  using Limits = std::numeric_limits<Out>;
  if constexpr (std::same_as<Out, In>) {
    return value;
  } else if constexpr (std::same_as<In, Float16>) {
    float widened = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(widened) : "h"(value.bits));
    return convert_element<Out>(widened);
  } else if constexpr (std::same_as<In, BFloat16>) {
    return convert_element<Out>(__uint_as_float(static_cast<uint32_t>(value.bits) << 16));
  } else if constexpr (std::same_as<Out, Float16> && std::same_as<In, float>) {
    Float16 narrowed;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrowed.bits) : "f"(value));
    return narrowed;
  } else if constexpr (std::same_as<Out, BFloat16> && std::same_as<In, float>) {
    return BFloat16(value);
  } else if constexpr (HalfFloat<Out> && sizeof(In) <= 2) {
    return convert_element<Out>(static_cast<float>(value));
  } else if constexpr (HalfFloat<Out>) {
    // Rounding to odd first makes the second rounding give what a direct one would.
    const auto wide = static_cast<double>(value);
    const float cut = __double2float_rz(wide);
    return convert_element<Out>(__uint_as_float(__float_as_uint(cut) | (cut != wide ? 1U : 0U)));
  } else if constexpr (std::same_as<Out, bool>) {
    return value != 0;
  } else if constexpr (std::floating_point<Out> || std::same_as<In, bool>) {
    return static_cast<Out>(value);
  } else if constexpr (std::same_as<In, float> && sizeof(Out) <= 2) {
    // Adding a half toward zero never crosses a whole number. The conversion gives 0 for NaN.
    const int whole = __float2int_rz(__fadd_rz(value, copysignf(0.5F, value)));
    return static_cast<Out>(min(max(whole, int{Limits::min()}), int{Limits::max()}));
  } else if constexpr (std::floating_point<In>) {
    const In rounded = round(value);
    if (rounded >= static_cast<In>(Limits::max())) {
      return Limits::max();
    }
    if (rounded <= static_cast<In>(Limits::min())) {
      return Limits::min();
    }
    return isnan(value) ? Out{0} : static_cast<Out>(rounded);
  } else {
    if (std::cmp_greater(value, Limits::max())) {
      return Limits::max();
    }
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
    return std::cmp_less(value, Limits::min()) ? Limits::min() : static_cast<Out>(value);
  }
}

/// The element of `dtype` at `address`, converted. Too slow for a kernel's main loop.
template <Element Out>
__device__ Out load_element(const void* address, DType dtype) {
  return switch_dtype(dtype, [&]<class Stored>() {
    if constexpr (std::same_as<Stored, bool>) {
      return convert_element<Out>(*static_cast<const uint8_t*>(address) != 0);
    } else {
      return convert_element<Out>(*static_cast<const Stored*>(address));
    }
  });
}

/// The counterpart of `load_element`.
template <Element In>
__device__ void store_element(void* address, DType dtype, In value) {
  switch_dtype(dtype, [&]<class Stored>() {
    *static_cast<Stored*>(address) = convert_element<Stored>(value);
  });
}

}  // namespace stoker::kernels
