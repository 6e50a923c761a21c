#include <algorithm>
#include <limits>

#include "emulator/ptx/ops/integer_math.h"
#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

int32_t saturate(int64_t value) {
  using Limits = std::numeric_limits<int32_t>;
  return static_cast<int32_t>(std::clamp<int64_t>(value, Limits::min(), Limits::max()));
}

template <class T>
T negate(T a) {
  return static_cast<T>(-to_word(a));
}

void decode_sum(Operation& op) {
  const bool is_add = op.name() == "add";
  const Type type = op.take_type();
  if (type == Type{Type::Kind::Signed, 4} && op.take("sat")) {
    return is_add ? op.map([](int32_t a, int32_t b) { return saturate(int64_t{a} + b); })
                  : op.map([](int32_t a, int32_t b) { return saturate(int64_t{a} - b); });
  }
  visit_bits(type.size, [&]<class T>(T) {
    is_add ? op.map([](T a, T b) -> T { return a + b; })
           : op.map([](T a, T b) -> T { return a - b; });
  });
}

template <class T>
void decode_wide_product(Operation& op, bool adds) {
  if constexpr (sizeof(T) == 8) {
    fail("its type is too wide");
  } else {
    using Wide = Doubled<T>;
    using Sum = std::make_unsigned_t<Wide>;
    adds ? op.map([](T a, T b, Sum c) -> Sum { return Wide{a} * b + c; })
         : op.map([](T a, T b) -> Wide { return Wide{a} * b; });
  }
}

void decode_product(Operation& op) {
  const bool adds = op.name() == "mad";
  const Type type = op.take_type();
  if (op.take("lo")) {
    visit_bits(type.size, [&]<class T>(T) {
      adds ? op.map([](T a, T b, T c) -> T { return low_product(a, b) + c; })
           : op.map([](T a, T b) { return low_product(a, b); });
    });
  } else if (op.take("hi")) {
    visit_integer(type, [&]<class T>(T) {
      adds ? op.map([](T a, T b, T c) -> T { return to_word(high_product(a, b)) + to_word(c); })
           : op.map([](T a, T b) { return high_product(a, b); });
    });
  } else if (op.take("wide")) {
    visit_integer(type, [&]<class T>(T) { decode_wide_product<T>(op, adds); });
  } else {
    fail("it does not say which part of the product to keep");
  }
}

void decode_24_bit_product(Operation& op) {
  const Value is_signed = Value::of(op.take_type().is_signed());
  const Value shift = Value::of(op.take_any({"lo", "hi"}) == "hi" ? 16 : 0);
  op.assign(op[0],
            [](uint32_t a, uint32_t b, uint32_t c, bool has_sign, uint32_t dropped) -> uint32_t {
              return (extend(a, 24, has_sign) * extend(b, 24, has_sign) >> dropped) + c;
            },
            {op[1], op[2], op.name() == "mad24" ? op[3] : Value::of(0), is_signed, shift});
}

template <class T>
void check_divisor(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Word<T>* divisors = warp.row<T>(instruction.operands[0]);
  for_each_lane(lanes, [&](int lane) {
    if (from_word<T>(divisors[lane]) == 0) {
      fail_lane(lane, "It divided an integer by zero, which has no defined result.");
    }
  });
}

/// The host traps on zero, and when it divides the lowest integer by -1.
template <class T>
bool may_trap(T divisor) {
  return divisor == 0 || (std::is_signed_v<T> && divisor == static_cast<T>(-1));
}

void decode_division(Operation& op) {
  visit_integer(op.take_type(), [&]<class T>(T) {
    op.builder().add({check_divisor<std::make_unsigned_t<T>>, {op.read(op[2], sizeof(T) == 8)}});
    op.name() == "div" ? op.map([](T a, T b) -> T { return may_trap(b) ? negate(a) : a / b; })
                       : op.map([](T a, T b) -> T { return may_trap(b) ? 0 : a % b; });
  });
}

void decode_extremum(Operation& op) {
  visit_integer(op.take_type(), [&]<class T>(T) {
    op.name() == "min" ? op.map([](T a, T b) { return a < b ? a : b; })
                       : op.map([](T a, T b) { return a > b ? a : b; });
  });
}

void decode_sign_change(Operation& op) {
  visit_bits(op.take_type().size, [&]<class Bits>(Bits) {
    using T = std::make_signed_t<Bits>;
    op.name() == "neg" ? op.map([](T a) { return negate(a); })
                       : op.map([](T a) { return a < 0 ? negate(a) : a; });
  });
}

void decode_absolute_difference(Operation& op) {
  visit_integer(op.take_type(), [&]<class T>(T) {
    op.map([](T a, T b, T c) -> T {
      return to_word(c) + to_word(std::max(a, b)) - to_word(std::min(a, b));
    });
  });
}

}  // namespace

bool decode_integer_arithmetic(Operation& op) {
  const std::string_view name = op.name();
  if (!op.source_type() || !op.source_type()->is_integer()) {
    return false;
  }
  if (name == "add" || name == "sub") {
    decode_sum(op);
  } else if (name == "mul" || name == "mad") {
    decode_product(op);
  } else if (name == "mul24" || name == "mad24") {
    decode_24_bit_product(op);
  } else if (name == "div" || name == "rem") {
    decode_division(op);
  } else if (name == "min" || name == "max") {
    decode_extremum(op);
  } else if (name == "neg" || name == "abs") {
    decode_sign_change(op);
  } else if (name == "sad") {
    decode_absolute_difference(op);
  } else {
    return false;
  }
  return true;
}

}  // namespace stoker::emulator::ptx
