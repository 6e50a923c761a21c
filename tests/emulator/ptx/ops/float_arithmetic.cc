#include "emulator/ptx/ops/float_arithmetic.h"

#include <cmath>

#include "emulator/ptx/ops/float_modifiers.h"
#include "emulator/ptx/ops/ops.h"

// Approximate instructions get the host's accurate result, which is within their error bounds.

namespace stoker::emulator::ptx {
namespace {

/// A NaN loses to a number, and -0 is less than +0.
template <class T>
T minimum(T a, T b) {
  return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
bool add_step(Operation& op, Value result, std::span<const Value> sources) {
  const auto is = [&](std::string_view name, auto lambda) {
    if (op.name() == name) {
      op.assign(result, lambda, sources);
    }
    return op.name() == name;
  };
  const auto fused = [](T a, T b, T c) { return std::fma(a, b, c); };
  return is("add", [](T a, T b) { return a + b; }) ||                       //
         is("sub", [](T a, T b) { return a - b; }) ||                       //
         is("mul", [](T a, T b) { return a * b; }) ||                       //
         is("div", [](T a, T b) { return a / b; }) ||                       //
         is("fma", fused) || is("mad", fused) ||                            //
         is("min", [](T a, T b) { return minimum(a, b); }) ||               //
         is("max", [](T a, T b) { return -minimum(-a, -b); }) ||            //
         is("copysign", [](T a, T b) { return std::copysign(b, a); }) ||    //
         is("neg", [](T a) { return -a; }) ||                               //
         is("abs", [](T a) { return std::abs(a); }) ||                      //
         is("rcp", [](T a) { return 1 / a; }) ||                            //
         is("sqrt", [](T a) { return std::sqrt(a); }) ||                    //
         is("rsqrt", [](T a) -> T { return 1 / std::sqrt(double{a}); }) ||  //
         is("sin", [](T a) { return std::sin(a); }) ||                      //
         is("cos", [](T a) { return std::cos(a); }) ||                      //
         is("tanh", [](T a) { return std::tanh(a); }) ||                    //
         is("ex2", [](T a) { return std::exp2(a); }) ||                     //
         is("lg2", [](T a) { return std::log2(a); });
}

}  // namespace

bool add_float_step(Operation& op, Type type, Value result, std::span<const Value> sources) {
  return type.size == 4 ? add_step<float>(op, result, sources)
                        : add_step<double>(op, result, sources);
}

bool decode_float_arithmetic(Operation& op) {
  const Type type = op.take_type();
  const bool flushes = op.take("ftz");
  op.take_any({"approx", "full"});
  std::vector<Value> sources = op.sources();
  if (flushes) {
    for (Value& source : sources) {
      source = flushed(op, type, source);
    }
  }
  const Value result = op[0];
  if (const RoundingScope scope(op, take_rounding(op));
      !add_float_step(op, type, result, sources)) {
    return false;
  }
  if (flushes) {
    op.copy(result, flushed(op, type, result));
  }
  if (op.take("sat")) {
    op.copy(result, saturated(op, type, result));
  }
  return true;
}

}  // namespace stoker::emulator::ptx
