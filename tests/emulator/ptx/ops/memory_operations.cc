#include <algorithm>
#include <cstring>

#include "emulator/ptx/execute/address_spaces.h"
#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

template <class T>
T read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <class T>
void write(std::byte* bytes, T value) {
  std::memcpy(bytes, &value, sizeof(T));
}

template <class T>
void load(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  PerLane<std::byte*> places;
  const bool is_broadcast = warp.memory->locate(warp, instruction, lanes, places);
  for (size_t element = 0; element < instruction.access.size / sizeof(T); ++element) {
    Word<T>* row = warp.row<T>(instruction.operands[element + 1]);
    const auto word = [&](int lane) {
      return to_word(read<T>(places[lane] + element * sizeof(T)));
    };
    if (is_broadcast) {
      for_independent_lanes(lanes, [=, same = word(first_lane(lanes))](int lane) {  //
        row[lane] = same;
      });
    } else {
      for_independent_lanes(lanes, [&](int lane) { row[lane] = word(lane); });
    }
  }
}

template <class T>
void store(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  PerLane<std::byte*> places;
  warp.memory->locate(warp, instruction, lanes, places);
  for (size_t element = 0; element < instruction.access.size / sizeof(T); ++element) {
    const Word<T>* row = warp.row<T>(instruction.operands[element + 1]);
    for_each_lane(lanes, [&](int lane) {
      write(places[lane] + element * sizeof(T), from_word<T>(row[lane]));
    });
  }
}

/// `Update` gives the new value from the old one and the instruction's two sources.
template <class T, class Update>
void update(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  PerLane<std::byte*> places;
  warp.memory->locate(warp, instruction, lanes, places);
  for_each_lane(lanes, [&](int lane) {
    const auto word = [&](size_t operand) -> Word<T>& {
      return warp.row<T>(instruction.operands[operand])[lane];
    };
    const T old = read<T>(places[lane]);
    write<T>(places[lane], Update()(old, from_word<T>(word(2)), from_word<T>(word(3))));
    word(1) = to_word(old);
  });
}

template <class T>
Handler take_update(Operation& op) {
  Handler handler = nullptr;
  const auto offer = [&]<class Update>(std::string_view name, Update) {
    handler = !handler && op.take(name) ? update<T, Update> : handler;
  };
  offer("add", [](T old, T b, T) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(to_word(old) + to_word(b));
    } else {
      return old + b;
    }
  });
  if constexpr (std::is_integral_v<T>) {
    offer("min", [](T old, T b, T) { return std::min(old, b); });
    offer("max", [](T old, T b, T) { return std::max(old, b); });
  }
  if constexpr (std::is_unsigned_v<T>) {
    offer("and", [](T old, T b, T) -> T { return old & b; });
    offer("or", [](T old, T b, T) -> T { return old | b; });
    offer("xor", [](T old, T b, T) -> T { return old ^ b; });
    offer("exch", [](T, T b, T) { return b; });
    offer("cas", [](T old, T b, T c) { return old == b ? c : old; });
    offer("inc", [](T old, T b, T) -> T { return old >= b ? 0 : old + 1; });
    offer("dec", [](T old, T b, T) -> T { return old == 0 || old > b ? b : old - 1; });
  }
  if (!handler) {
    fail("it has no known operation");
  }
  return handler;
}

/// Caches and weak ordering are not modelled.
void take_hints(Operation& op) {
  op.take_any({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  op.take_any({"cta", "gpu", "gl", "sys"});
  op.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  op.take("nc");
  op.take_any({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
               "L1::no_allocate"});
  op.take_any({"L2::64B", "L2::128B", "L2::256B"});
}

/// An instruction with its access and its address filled in.
Instruction begin_access(Operation& op, Access::Kind kind, size_t argument, uint32_t size) {
  const Argument& address = op.argument(argument);
  if (address.kind != Argument::Kind::Address) {
    fail("its address should be in square brackets");
  }
  take_hints(op);
  const Symbol base = address.name.empty() ? Symbol{} : op.scope().find(address.name);
  const Space stated = op.take_space();
  const Access access{.kind = kind,
                      .space = base.space == Space::Register ? stated : base.space,
                      .size = static_cast<uint8_t>(size),
                      .has_wide_address = base.value.kind != Value::Kind::Narrow,
                      .offset = static_cast<int64_t>(address.literal.bits)};
  return {.operands = {op.read(base.value, access.has_wide_address)}, .access = access};
}

/// Takes `.v2` or `.v4`, and returns the operands that are loaded or stored.
std::span<const Argument> take_elements(Operation& op, size_t argument, Type type) {
  const std::string_view vector = op.take_any({"v2", "v4"});
  const std::span<const Argument> elements = op.elements(argument);
  if (elements.size() != (vector.empty() ? 1U : vector[1] - '0') ||
      elements.size() * type.size > 16) {
    fail("it has the wrong number of elements");
  }
  return elements;
}

void decode_load(Operation& op) {
  const Type type = op.take_type();
  const std::span<const Argument> elements = take_elements(op, 0, type);
  Instruction instruction = begin_access(op, Access::Kind::Read, 1, elements.size() * type.size);
  visit_integer<1>(type.is_integer() ? type : Type{.size = type.size},
                   [&]<class T>(T) { instruction.run = load<T>; });
  std::vector<Value> results;
  for (const Argument& element : elements) {
    results.push_back(op.value(element));
    instruction.operands[results.size()] = op.begin_write(results.back(), type.size == 8);
  }
  op.builder().add(instruction);
  for (size_t index = 0; index < results.size(); ++index) {
    op.finish_write(results[index], instruction.operands[index + 1], type.is_signed());
  }
}

void decode_store(Operation& op) {
  const Type type = op.take_type();
  const std::span<const Argument> elements = take_elements(op, 1, type);
  Instruction instruction = begin_access(op, Access::Kind::Write, 0, elements.size() * type.size);
  visit_bits<1>(type.size, [&]<class T>(T) { instruction.run = store<T>; });
  for (size_t index = 0; index < elements.size(); ++index) {
    instruction.operands[index + 1] = op.read(op.value(elements[index]), type.size == 8);
  }
  op.builder().add(instruction);
}

void decode_atomic(Operation& op) {
  const Type type = op.take_type();
  const bool is_wide = type.size == 8;
  const size_t address = op.name() == "atom" ? 1 : 0;
  Instruction instruction = begin_access(op, Access::Kind::Atomic, address, type.size);
  instruction.access.is_floating_point = !type.is_integer();
  const auto choose = [&]<class T>(T) { instruction.run = take_update<T>(op); };
  type.is_integer() ? visit_integer(type, choose) : visit_float(type, choose);
  const Value old = address == 1 ? op[0] : op.builder().temporary(is_wide);
  instruction.operands[1] = op.begin_write(old, is_wide);
  instruction.operands[2] = op.read(op[address + 1], is_wide);
  instruction.operands[3] = op.read(op[op.argument_count() - 1], is_wide);
  op.builder().add(instruction);
  op.finish_write(old, instruction.operands[1]);
}

}  // namespace

bool decode_memory_operation(Operation& op) {
  const std::string_view name = op.name();
  if (name == "ld" || name == "ldu") {
    decode_load(op);
  } else if (name == "st") {
    decode_store(op);
  } else if (name == "atom" || name == "red") {
    decode_atomic(op);
  } else if (name == "membar" || name == "fence") {
    take_hints(op);
  } else if (name == "prefetch" || name == "prefetchu") {
    op.take_space();
    op.take_any({"L1", "L2"});
  } else {
    return false;
  }
  return true;
}

}  // namespace stoker::emulator::ptx
