#pragma once

#include "emulator/ptx/decode/operation.h"
#include "emulator/ptx/ops/float_formats.h"

// Each modifier is a step of its own, so that it does not multiply the number of handlers.

namespace stoker::emulator::ptx {

/// Takes `.rn`, `.rz`, `.rm` or `.rp`.
Rounding take_rounding(Operation& op);

/// Makes the host's arithmetic round that way in the steps that are added during its life.
class RoundingScope {
 public:
  RoundingScope(Operation& op, Rounding rounding);
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;
  ~RoundingScope();

 private:
  Operation& op_;
  Rounding rounding_;
};

/// `.ftz`: the `f32` or `f64` with a zero of the same sign in place of a subnormal.
Value flushed(Operation& op, Type type, Value value);

/// `.sat`: the `f32` or `f64` clamped to [0, 1], with zero in place of a NaN.
Value saturated(Operation& op, Type type, Value value);

}  // namespace stoker::emulator::ptx
