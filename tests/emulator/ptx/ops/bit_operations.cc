#include <algorithm>
#include <bit>

#include "emulator/ptx/ops/integer_math.h"
#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

uint64_t low_bits(uint32_t count) { return count >= 64 ? ~uint64_t{0} : ~(~uint64_t{0} << count); }

template <class T>
T shift_left(T a, uint32_t count) {
  return count < kBitsOf<T> ? static_cast<T>(to_word(a) << count) : 0;
}

template <class T>
T shift_right(T a, uint32_t count) {
  if constexpr (std::is_signed_v<T>) {
    return a >> std::min(count, kBitsOf<T> - 1);
  } else {
    return count < kBitsOf<T> ? a >> count : 0;
  }
}

/// Hosts can shift all lanes at once if they know that the count is the same.
template <class T, bool IsLeft>
void shift_by_constant(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Word<T>* result = warp.row<T>(instruction.operands[0]);
  const Word<T>* source = warp.row<T>(instruction.operands[1]);
  const uint32_t count = *warp.row(instruction.operands[2]);
  for_independent_lanes(lanes, [=](int lane) {
    result[lane] = IsLeft ? source[lane] << count : to_word(from_word<T>(source[lane]) >> count);
  });
}

void decode_shift(Operation& op) {
  const bool is_left = op.name() == "shl";
  const Value count = op[2];
  visit_integer(op.take_type(), [&]<class T>(T) {
    if (count.kind == Value::Kind::Literal && count.literal.bits < kBitsOf<T>) {
      const Operand result = op.begin_write(op[0], sizeof(T) == 8);
      op.builder().add({is_left ? shift_by_constant<Word<T>, true> : shift_by_constant<T, false>,
                        {result, op.read(op[1], sizeof(T) == 8), op.read(count)}});
      op.finish_write(op[0], result);
    } else if (is_left) {
      op.map([](T a, uint32_t b) { return shift_left(a, b); });
    } else {
      op.map([](T a, uint32_t b) { return shift_right(a, b); });
    }
  });
}

void decode_funnel_shift(Operation& op) {
  op.take_type();
  const Value count_mask = Value::of(op.take_any({"wrap", "clamp"}) == "wrap" ? 31 : ~0U);
  const Value is_left = Value::of(op.take_any({"l", "r"}) == "l");
  op.assign(op[0],
            [](uint32_t low, uint32_t high, uint32_t count, uint32_t mask, bool left) -> uint32_t {
              const uint32_t bits = std::min(count & mask, 32U);
              return (uint64_t{high} << 32 | low) >> (left ? 32 - bits : bits);
            },
            {op[1], op[2], op[3], count_mask, is_left});
}

void decode_logic(Operation& op) {
  const Type type = op.take_type();
  std::vector<Value> sources = op.sources();
  if (type.kind == Type::Kind::Predicate) {
    // Unlike a register, a literal may say "true" with a single bit.
    for (Value& source : sources) {
      source.literal.bits = to_word(source.literal.bits != 0);
    }
  }
  visit_bits<4>(std::max(type.size, 4U), [&]<class T>(T) {
    if (op.name() == "and") {
      op.assign(op[0], [](T a, T b) { return a & b; }, sources);
    } else if (op.name() == "or") {
      op.assign(op[0], [](T a, T b) { return a | b; }, sources);
    } else if (op.name() == "xor") {
      op.assign(op[0], [](T a, T b) { return a ^ b; }, sources);
    } else {
      op.assign(op[0], [](T a) { return ~a; }, sources);
    }
  });
}

template <class T>
T extract_field(T a, uint32_t position, uint32_t length) {
  length &= 0xFF;
  const T shifted = shift_right(a, position & 0xFF);
  return length == 0 ? 0 : extend(shifted, std::min(length, 64U), std::is_signed_v<T>);
}

template <class T>
T insert_field(T field, T base, uint32_t position, uint32_t length) {
  const T mask = shift_left(static_cast<T>(low_bits(length & 0xFF)), position & 0xFF);
  return (base & ~mask) | (shift_left(field, position & 0xFF) & mask);
}

template <class T>
T reverse_bits(T a) {
  T reversed = 0;
  for (uint32_t bit = 0; bit < kBitsOf<T>; ++bit) {
    reversed = reversed << 1 | (a >> bit & 1);
  }
  return reversed;
}

void decode_find(Operation& op) {
  const Value gives_shift = Value::of(op.take("shiftamt"));
  visit_integer<4>(op.take_type(), [&]<class T>(T) {
    op.assign(op[0],
              [](T a, bool as_shift) {
                const uint32_t zeros = std::countl_zero(to_word<T>(std::cmp_less(a, 0) ? ~a : a));
                if (zeros == kBitsOf<T>) {
                  return ~0U;
                }
                return as_shift ? zeros : kBitsOf<T> - 1 - zeros;
              },
              {op[1], gives_shift});
  });
}

template <class T>
void decode_untyped(Operation& op) {
  if (op.name() == "popc") {
    op.map([](T a) -> uint32_t { return std::popcount(a); });
  } else if (op.name() == "clz") {
    op.map([](T a) -> uint32_t { return std::countl_zero(a); });
  } else if (op.name() == "brev") {
    op.map([](T a) { return reverse_bits(a); });
  } else {
    op.map([](T a, T b, uint32_t c, uint32_t d) { return insert_field(a, b, c, d); });
  }
}

constexpr auto kPermute = [](uint32_t low, uint32_t high, uint32_t selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  const auto choose = [&](int index) {
    return static_cast<uint32_t>(bytes >> (8 * (selectors >> (4 * index) & 7)) & 0xFF)
           << (8 * index);
  };
  uint32_t chosen = choose(0) | choose(1) | choose(2) | choose(3);
  // A selector's top bit fills its byte with the sign.
  for (uint32_t signs = selectors & 0x8888; signs != 0; signs &= signs - 1) {
    const int shift = std::countr_zero(signs) / 4 * 8;
    chosen = (chosen >> shift & 0x80) != 0 ? chosen | 0xFFU << shift : chosen & ~(0xFFU << shift);
  }
  return chosen;
};

constexpr auto kLookUpLogic = [](uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  const auto select = [](uint32_t bits, uint32_t ones, uint32_t zeros) {
    return (bits & ones) | (~bits & zeros);
  };
  const auto by_c = [&](int row) {
    return select(c, -(table >> (row + 1) & 1), -(table >> row & 1));
  };
  return select(a, select(b, by_c(6), by_c(4)), select(b, by_c(2), by_c(0)));
};

}  // namespace

bool decode_bit_operation(Operation& op) {
  const std::string_view name = op.name();
  if (name == "and" || name == "or" || name == "xor" || name == "not") {
    decode_logic(op);
  } else if (name == "cnot") {
    visit_bits(op.take_type().size, [&]<class T>(T) { op.map([](T a) -> T { return a == 0; }); });
  } else if (name == "shl" || name == "shr") {
    decode_shift(op);
  } else if (name == "shf") {
    decode_funnel_shift(op);
  } else if (name == "bfe") {
    visit_integer<4>(op.take_type(), [&]<class T>(T) {
      op.map([](T a, uint32_t b, uint32_t c) { return extract_field(a, b, c); });
    });
  } else if (name == "bfind") {
    decode_find(op);
  } else if (name == "popc" || name == "clz" || name == "brev" || name == "bfi") {
    visit_bits<4>(op.take_type().size, [&]<class T>(T) { decode_untyped<T>(op); });
  } else if (name == "prmt" && op.take("b32")) {
    op.map(kPermute);
  } else if (name == "lop3" && op.take("b32")) {
    op.map(kLookUpLogic);
  } else {
    return false;
  }
  return true;
}

}  // namespace stoker::emulator::ptx
