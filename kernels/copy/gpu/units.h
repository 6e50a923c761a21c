#pragma once

#include <stoker/core/dtype.h>

#include <bit>

// Kernels that only move bytes treat them as unsigned integers, and so need few instantiations.

namespace stoker::kernels {

/// The unsigned integer of 1, 2, 4 or 8 bytes.
constexpr DType unsigned_dtype(int64_t bytes) {
  return static_cast<DType>(std::countr_zero(static_cast<uint64_t>(bytes)));
}

/// Calls `visitor.operator()<T>()` with the unsigned integer of 1, 2, 4 or 8 bytes.
template <class Visitor>
decltype(auto) visit_unit(int64_t bytes, const Visitor& visitor) {
  switch (bytes) {
    case 1:
      return visitor.template operator()<uint8_t>();
    case 2:
      return visitor.template operator()<uint16_t>();
    case 4:
      return visitor.template operator()<uint32_t>();
    default:
      return visitor.template operator()<uint64_t>();
  }
}

}  // namespace stoker::kernels
