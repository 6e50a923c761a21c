#include "emulator/ptx/ops/float_modifiers.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

namespace stoker::emulator::ptx {
namespace {

template <int Mode>
void set_rounding(Warp&, const Instruction&, LaneMask) {
  std::fesetround(Mode);
}

void add_rounding_step(Operation& op, Rounding rounding) {
  constexpr Handler kSetters[] = {set_rounding<FE_TONEAREST>, set_rounding<FE_TOWARDZERO>,
                                  set_rounding<FE_DOWNWARD>, set_rounding<FE_UPWARD>};
  op.builder().add({kSetters[static_cast<size_t>(rounding)]});
}

}  // namespace

Rounding take_rounding(Operation& op) {
  const std::string_view name = op.take_any({"rn", "rz", "rm", "rp"});
  if (name == "rz") {
    return Rounding::TowardZero;
  }
  if (name == "rm") {
    return Rounding::Down;
  }
  return name == "rp" ? Rounding::Up : Rounding::Nearest;
}

RoundingScope::RoundingScope(Operation& op, Rounding rounding) : op_(op), rounding_(rounding) {
  if (rounding_ != Rounding::Nearest) {
    add_rounding_step(op_, rounding_);
  }
}

RoundingScope::~RoundingScope() {
  if (rounding_ != Rounding::Nearest) {
    add_rounding_step(op_, Rounding::Nearest);
  }
}

Value flushed(Operation& op, Type type, Value value) {
  visit_float(type, [&]<class T>(T) {
    value = op.compute(
        [](T a) {
          return std::abs(a) < std::numeric_limits<T>::min() ? std::copysign(T{0}, a) : a;
        },
        {value});
  });
  return value;
}

Value saturated(Operation& op, Type type, Value value) {
  visit_float(type, [&]<class T>(T) {
    value = op.compute([](T a) { return a > 0 ? std::min(a, T{1}) : T{0}; }, {value});
  });
  return value;
}

}  // namespace stoker::emulator::ptx
