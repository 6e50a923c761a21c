#include <cmath>
#include <utility>

#include "emulator/ptx/ops/float_modifiers.h"
#include "emulator/ptx/ops/halves.h"
#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

enum class Relation { Equal, Less, LessOrEqual, Different, Unordered };

/// Every comparison is a relation, perhaps of the swapped operands, and perhaps negated.
struct Comparison {
  std::string_view name;
  Relation relation;
  bool swaps = false;
  bool negates = false;
};

Comparison take_comparison(Operation& op) {
  using enum Relation;
  static constexpr Comparison kComparisons[] = {
      {"eq", Equal},
      {"ne", Different},
      {"lt", Less},
      {"lo", Less},
      {"le", LessOrEqual},
      {"ls", LessOrEqual},
      {"gt", Less, true},
      {"hi", Less, true},
      {"ge", LessOrEqual, true},
      {"hs", LessOrEqual, true},
      {"nan", Unordered},
      {"num", Unordered, false, true},
      {"equ", Different, false, true},
      {"neu", Equal, false, true},
      {"ltu", LessOrEqual, true, true},
      {"leu", Less, true, true},
      {"gtu", LessOrEqual, false, true},
      {"geu", Less, false, true},
  };
  for (const Comparison& comparison : kComparisons) {
    if (op.take(comparison.name)) {
      return comparison;
    }
  }
  fail("it has no known comparison");
}

template <class T>
void add_relation(Operation& op, Relation relation, Value result, std::span<const Value> pair) {
  switch (relation) {
    case Relation::Equal:
      return op.assign(result, [](T a, T b) { return a == b; }, pair);
    case Relation::Less:
      return op.assign(result, [](T a, T b) { return a < b; }, pair);
    case Relation::LessOrEqual:
      return op.assign(result, [](T a, T b) { return a <= b; }, pair);
    case Relation::Different:
      return op.assign(result, [](T a, T b) { return a < b || a > b; }, pair);
    case Relation::Unordered:
      if constexpr (std::is_floating_point_v<T>) {
        return op.assign(result, [](T a, T b) { return std::isunordered(a, b); }, pair);
      }
      fail("integers are always ordered");
  }
}

constexpr auto kNot = [](uint32_t predicate) { return ~predicate; };

/// The modifiers that `set` and `setp` share, and the steps that they call for.
class Test {
 public:
  /// The type of the sources must be the only one left.
  explicit Test(Operation& op)
      : op_(op),
        type_(op.take_type()),
        comparison_(take_comparison(op)),
        flushes_(op.take("ftz")),
        combiner_(op.take_any({"and", "or", "xor"})) {}

  bool is_of_pairs() const { return type_ == Type{Type::Kind::Half, 4}; }
  bool combines() const { return !combiner_.empty(); }

  /// Compares the sources, or their halves at `index`.
  void compare(Value result, uint32_t index) const {
    std::array pair{source(1, index), source(2, index)};
    if (comparison_.swaps) {
      std::swap(pair[0], pair[1]);
    }
    const auto add = [&]<class T>(T) { add_relation<T>(op_, comparison_.relation, result, pair); };
    if (type_.is_integer()) {
      visit_integer(type_, add);
    } else {
      visit_float(type_.kind == Type::Kind::Half ? kDouble : type_, add);
    }
    if (comparison_.negates) {
      op_.assign(result, kNot, {result});
    }
  }

  /// The comparison or its opposite, combined with the last operand if there is a modifier for it.
  Value outcome(uint32_t index, bool is_opposite = false) const {
    Value result = op_.builder().temporary(false);
    compare(result, index);
    if (is_opposite) {
      result = op_.compute(kNot, {result});
    }
    if (combiner_ == "and") {
      return op_.compute([](bool a, bool b) { return a && b; }, {result, op_[3]});
    }
    if (combiner_ == "or") {
      return op_.compute([](bool a, bool b) { return a || b; }, {result, op_[3]});
    }
    return combines() ? op_.compute([](bool a, bool b) { return a != b; }, {result, op_[3]})
                      : result;
  }

 private:
  Value source(size_t argument, uint32_t index) const {
    if (type_.kind == Type::Kind::Half) {
      return widen_half(op_, op_[argument], index, flushes_);
    }
    return flushes_ ? flushed(op_, type_, op_[argument]) : op_[argument];
  }

  Operation& op_;
  Type type_;
  Comparison comparison_;
  bool flushes_;
  std::string_view combiner_;
};

void decode_setp(Operation& op) {
  const Test test(op);
  if (op.argument(0).kind != Argument::Kind::Pair) {
    return test.combines() ? op.copy(op[0], test.outcome(0)) : test.compare(op[0], 0);
  }
  const Value first = test.outcome(0);
  const Value second = test.is_of_pairs() ? test.outcome(1) : test.outcome(0, true);
  op.copy(op.value(op.elements(0)[0]), first);
  op.copy(op.value(op.elements(0)[1]), second);
}

void decode_set(Operation& op) {
  const Type type = op.take_type();
  const Test test(op);
  uint32_t truth = ~0U;
  if (!type.is_integer()) {
    truth = type.kind == Type::Kind::Half ? round_to_half(1) : to_word(1.0F);
  }
  const auto outcome = [&](uint32_t index) {
    return op.compute([](uint32_t predicate, uint32_t bits) { return predicate & bits; },
                      {test.outcome(index), Value::of(truth)});
  };
  if (test.is_of_pairs()) {
    pack_halves(op, op[0], std::array{outcome(0), outcome(1)});
  } else {
    op.copy(op[0], outcome(0));
  }
}

void decode_testp(Operation& op) {
  // PTX counts zero as normal.
  constexpr uint32_t kNormal = 1 << FP_NORMAL | 1 << FP_ZERO;
  constexpr std::pair<std::string_view, uint32_t> kClasses[] = {
      {"normal", kNormal},
      {"subnormal", 1 << FP_SUBNORMAL},
      {"finite", kNormal | 1 << FP_SUBNORMAL},
      {"infinite", 1 << FP_INFINITE},
      {"number", ~(1U << FP_NAN)},
      {"notanumber", 1 << FP_NAN}};
  uint32_t classes = 0;
  for (const auto& [name, members] : kClasses) {
    classes |= op.take(name) ? members : 0;
  }
  visit_float(op.take_type(), [&]<class T>(T) {
    op.assign(op[0], [](T a, uint32_t wanted) { return (wanted >> std::fpclassify(a) & 1) != 0; },
              {op[1], Value::of(classes)});
  });
}

}  // namespace

bool decode_comparison(Operation& op) {
  if (op.name() == "setp") {
    decode_setp(op);
  } else if (op.name() == "set") {
    decode_set(op);
  } else if (op.name() == "testp") {
    decode_testp(op);
  } else {
    return false;
  }
  return true;
}

}  // namespace stoker::emulator::ptx
