#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

uint32_t bits_per_part(Type type, size_t parts) {
  if ((parts != 2 && parts != 4) || type.size < parts) {
    fail("it cannot be split into ", parts, " parts");
  }
  return 8 * type.size / parts;
}

void decode_pack(Operation& op, Type type) {
  const std::span<const Argument> parts = op.elements(1);
  const uint32_t bits = bits_per_part(type, parts.size());
  if (bits == 32) {
    return op.assign(op[0], [](uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; },
                     {op.value(parts[0]), op.value(parts[1])});
  }
  visit_bits<4>(std::max(type.size, 4U), [&]<class T>(T) {
    Value whole = Value::of(0);
    for (size_t index = parts.size(); index-- > 0;) {
      whole = op.compute(
          [](T high, uint32_t low, uint32_t count) -> T {
            return high << count | (low & ((1U << count) - 1));
          },
          {whole, op.value(parts[index]), Value::of(bits)});
    }
    op.copy(op[0], whole);
  });
}

void decode_unpack(Operation& op, Type type) {
  const std::span<const Argument> parts = op.elements(0);
  const uint32_t bits = bits_per_part(type, parts.size());
  visit_bits<4>(std::max(type.size, 4U), [&]<class T>(T) {
    for (size_t index = 0; index < parts.size(); ++index) {
      op.assign(op.value(parts[index]),
                [](T whole, uint32_t shift) { return static_cast<uint32_t>(whole >> shift); },
                {op[1], Value::of(index * bits)});
    }
  });
}

void decode_mov(Operation& op) {
  const Type type = op.take_type();
  if (op.argument(0).kind == Argument::Kind::List) {
    decode_unpack(op, type);
  } else if (op.argument(1).kind == Argument::Kind::List) {
    decode_pack(op, type);
  } else if (type.kind == Type::Kind::Predicate) {
    op.map([](bool a) { return a; });
  } else {
    op.copy(op[0], op[1]);
  }
}

void decode_select(Operation& op) {
  visit_bits<4>(std::max(op.take_type().size, 4U), [&]<class T>(T) {
    Value condition = op[3];
    if (op.name() == "slct") {
      condition = op.take_type().is_integer()
                      ? op.compute([](int32_t c) { return c >= 0; }, {condition})
                      : op.compute([](float c) { return c >= 0; }, {condition});
    } else if (condition.kind == Value::Kind::Literal) {
      condition = Value::of(to_word(condition.literal.bits != 0));
    }
    op.assign(op[0],
              [](T a, T b, int32_t predicate) {
                const auto mask = static_cast<T>(predicate);
                return (a & mask) | (b & ~mask);
              },
              {op[1], op[2], condition});
  });
}

void decode_address_conversion(Operation& op) {
  const uint64_t window = window_of(op.take_space());
  if (op.take_type().size != 8) {
    fail("generic addresses have 64 bits");
  }
  op.assign(op[0], [](uint64_t a, uint64_t b) { return a + b; },
            {op[1], Value::of(op.take("to") ? -window : window)});
}

void decode_space_test(Operation& op) {
  op.assign(op[0],
            [](uint64_t address, uint32_t space) {
              return space_of(address) == static_cast<Space>(space);
            },
            {op[1], Value::of(static_cast<uint64_t>(op.take_space()))});
}

}  // namespace

bool decode_move(Operation& op) {
  const std::string_view name = op.name();
  if (name == "mov") {
    decode_mov(op);
  } else if (name == "selp" || name == "slct") {
    decode_select(op);
  } else if (name == "cvta") {
    decode_address_conversion(op);
  } else if (name == "isspacep") {
    decode_space_test(op);
  } else {
    return false;
  }
  return true;
}

}  // namespace stoker::emulator::ptx
