#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "emulator/ptx/faults.h"

namespace stoker::emulator::ptx {

enum class Space : uint8_t { Generic, Global, Constant, Shared, Local, Parameter, Register };

/// One of PTX's fundamental types. A `Half` of four bytes is a pair.
struct Type {
  enum class Kind : uint8_t { Bits, Unsigned, Signed, Float, Half, BFloat, Predicate };

  Kind kind = Kind::Bits;
  uint32_t size = 4;

  bool is_integer() const { return kind <= Kind::Signed; }
  bool is_signed() const { return kind == Kind::Signed; }
  bool operator==(const Type&) const = default;
};

/// These take a name without its dot, such as "u32" or "shared".
std::optional<Type> parse_type(std::string_view name);
std::optional<Space> parse_space(std::string_view name);

/// Calls `visitor` with a zero of the unsigned type of `size` bytes, which is at least `Smallest`.
template <uint32_t Smallest = 2, class Visitor>
void visit_bits(uint32_t size, Visitor visitor) {
  if constexpr (Smallest <= 1) {
    if (size == 1) {
      return visitor(uint8_t{});
    }
  }
  if constexpr (Smallest <= 2) {
    if (size == 2) {
      return visitor(uint16_t{});
    }
  }
  if (size == 4) {
    return visitor(uint32_t{});
  }
  if (size == 8) {
    return visitor(uint64_t{});
  }
  fail("its type has the wrong size");
}

/// Calls `visitor` with a zero of the integer type. Untyped bits count as unsigned.
template <uint32_t Smallest = 2, class Visitor>
void visit_integer(Type type, Visitor visitor) {
  if (!type.is_integer()) {
    fail("its type is not supported");
  }
  visit_bits<Smallest>(type.size, [&]<class T>(T zero) {
    type.is_signed() ? visitor(std::make_signed_t<T>{}) : visitor(zero);
  });
}

/// Calls `visitor` with a zero of `float` or `double`.
template <class Visitor>
void visit_float(Type type, Visitor visitor) {
  if (type.kind != Type::Kind::Float) {
    fail("its type is not supported");
  }
  type.size == 4 ? visitor(float{}) : visitor(double{});
}

}  // namespace stoker::emulator::ptx
