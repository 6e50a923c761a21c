#include "emulator/ptx/ops/halves.h"

#include "emulator/ptx/ops/float_arithmetic.h"
#include "emulator/ptx/ops/float_modifiers.h"
#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

uint16_t flush_if(bool flushes, uint16_t half) {
  return flushes && (half & 0x7C00) == 0 ? half & 0x8000 : half;
}

}  // namespace

Value widen_half(Operation& op, Value word, uint32_t index, bool flushes) {
  return op.compute(
      [](uint32_t halves, uint32_t shift, bool flush) -> double {
        return half_to_float(flush_if(flush, halves >> shift));
      },
      {word, Value::of(16 * index), Value::of(flushes)});
}

void pack_halves(Operation& op, Value destination, std::span<const Value> halves) {
  op.assign(destination, [](uint16_t low, uint16_t high) { return uint32_t{high} << 16 | low; },
            {halves[0], halves.size() == 2 ? halves[1] : Value::of(0)});
}

bool decode_half_arithmetic(Operation& op) {
  const Type type = op.take_type();
  const bool flushes = op.take("ftz");
  const bool saturates = op.take("sat");
  op.take_any({"rn", "approx"});
  std::vector<Value> halves;
  for (uint32_t index = 0; index < type.size / 2; ++index) {
    std::vector<Value> sources = op.sources();
    for (Value& source : sources) {
      source = widen_half(op, source, index, flushes);
    }
    const Value exact = op.builder().temporary(true);
    if (!add_float_step(op, kDouble, exact, sources)) {
      return false;
    }
    halves.push_back(
        op.compute([](double a, bool flush) { return flush_if(flush, round_to_half(a)); },
                   {saturates ? saturated(op, kDouble, exact) : exact, Value::of(flushes)}));
  }
  pack_halves(op, op[0], halves);
  return true;
}

}  // namespace stoker::emulator::ptx
