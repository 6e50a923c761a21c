#include <algorithm>
#include <cmath>
#include <limits>

#include "emulator/ptx/ops/float_modifiers.h"
#include "emulator/ptx/ops/halves.h"
#include "emulator/ptx/ops/integer_math.h"
#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

constexpr Type kSingle{Type::Kind::Float, 4};

template <class From, class To>
constexpr auto kCast = [](From a) { return static_cast<To>(a); };

template <class To, class From>
To truncate_and_saturate(From a) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(a)) {
    // What PTX defines, and GPUs do.
    return sizeof(From) == 8 || sizeof(To) == 8 ? static_cast<To>(Word<To>{1} << (kBitsOf<To> - 1))
                                                : 0;
  }
  if (a >= static_cast<From>(Limits::max())) {
    return Limits::max();
  }
  return a <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(a);
}

/// Limits an integer to the range of `to`, without changing its type.
Value clamped(Operation& op, Type to, Type from, Value value) {
  const auto highest = [](Type type) {
    return ~uint64_t{0} >> (64 - 8 * type.size + type.is_signed());
  };
  const uint64_t high = std::min(highest(to), highest(from));
  const uint64_t low = to.is_signed() && from.is_signed() ? ~high : 0;
  visit_integer<1>(from, [&]<class T>(T) {
    value = op.compute([](T a, T least, T most) { return std::clamp(a, least, most); },
                       {value, Value::of(low), Value::of(high)});
  });
  return value;
}

void convert_integers(Operation& op, Type to, Type from) {
  const Value source = op.take("sat") ? clamped(op, to, from, op[1]) : op[1];
  if (to.size <= from.size) {
    // Reading it as the narrower type is the conversion.
    return visit_integer<1>(to, [&]<class T>(T) { op.assign(op[0], kCast<T, T>, {source}); });
  }
  visit_integer<1>(from, [&]<class From>(From) {
    visit_integer(to, [&]<class To>(To) {
      if constexpr (sizeof(To) > sizeof(From)) {
        op.assign(op[0], kCast<From, To>, {source});
      }
    });
  });
}

Value rounded_to_integral(Operation& op, Type type, std::string_view rounding, Value value) {
  visit_float(type, [&]<class T>(T) {
    if (rounding == "rni") {
      value = op.compute([](T a) { return std::rint(a); }, {value});
    } else if (rounding == "rzi") {
      value = op.compute([](T a) { return std::trunc(a); }, {value});
    } else if (rounding == "rmi") {
      value = op.compute([](T a) { return std::floor(a); }, {value});
    } else if (rounding == "rpi") {
      value = op.compute([](T a) { return std::ceil(a); }, {value});
    }
  });
  return value;
}

/// Converts from an integer, `f32` or `f64`, to one of the latter two.
void convert_to_float(Operation& op, Type to, Type from, Value result, Value source) {
  visit_float(to, [&]<class To>(To) {
    const auto add = [&]<class From>(From) { op.assign(result, kCast<From, To>, {source}); };
    from.is_integer() ? visit_integer<1>(from, add) : visit_float(from, add);
  });
}

void convert_to_16_bit_float(Operation& op, Type to, Type from, Value source) {
  // A double holds every integer that does not overflow an `f16`, but not every `bf16` tie.
  if (to.size != 2 || (to.kind == Type::Kind::BFloat && from.is_integer() && from.size == 8)) {
    fail("its type is not supported");
  }
  Value exact = op.builder().temporary(true);
  convert_to_float(op, kDouble, from, exact, source);
  if (op.take("sat")) {
    exact = saturated(op, kDouble, exact);
  }
  const std::array sources{exact, Value::of(static_cast<uint32_t>(take_rounding(op)))};
  if (to.kind == Type::Kind::Half) {
    op.assign(
        op[0], [](double a, uint32_t mode) { return round_to_half(a, Rounding{mode}); }, sources);
  } else {
    op.assign(
        op[0], [](double a, uint32_t mode) { return round_to_bfloat(a, Rounding{mode}); }, sources);
  }
}

void convert_with_floats(Operation& op, Type to, Type from) {
  const bool flushes = op.take("ftz");
  Value source = op[1];
  if (from == Type{Type::Kind::Half, 2}) {
    source = op.compute([](uint16_t a) { return half_to_float(a); }, {source});
    from = kSingle;
  } else if (from.kind == Type::Kind::BFloat) {
    source = op.compute([](uint32_t a) { return a << 16; }, {source});
    from = kSingle;
  }
  if (flushes && from == kSingle) {
    source = flushed(op, from, source);
  }
  if (!from.is_integer() && !(to.is_integer() && op.take("rzi"))) {
    source = rounded_to_integral(op, from, op.take_any({"rni", "rzi", "rmi", "rpi"}), source);
  }

  if (to.is_integer()) {
    op.take("sat");
    visit_float(from, [&]<class From>(From) {
      visit_integer<1>(to, [&]<class To>(To) {
        op.assign(op[0], [](From a) { return truncate_and_saturate<To>(a); }, {source});
      });
    });
  } else if (to.kind == Type::Kind::Float) {
    {
      const RoundingScope scope(op, take_rounding(op));
      convert_to_float(op, to, from, op[0], source);
    }
    if (flushes && to == kSingle) {
      op.copy(op[0], flushed(op, to, op[0]));
    }
    if (op.take("sat")) {
      op.copy(op[0], saturated(op, to, op[0]));
    }
  } else {
    convert_to_16_bit_float(op, to, from, source);
  }
}

}  // namespace

bool decode_conversion(Operation& op) {
  if (op.name() != "cvt") {
    return false;
  }
  const Type to = op.take_type();
  const Type from = op.take_type();
  if (to.is_integer() && from.is_integer()) {
    convert_integers(op, to, from);
  } else {
    convert_with_floats(op, to, from);
  }
  return true;
}

}  // namespace stoker::emulator::ptx
