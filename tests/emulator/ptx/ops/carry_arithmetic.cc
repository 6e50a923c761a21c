#include "emulator/ptx/ops/integer_math.h"
#include "emulator/ptx/ops/ops.h"

namespace stoker::emulator::ptx {
namespace {

Value half_of_product(Operation& op, Type type) {
  const bool is_high = op.take_any({"lo", "hi"}) == "hi";
  Value product;
  visit_integer<4>(type, [&]<class T>(T) {
    product = is_high ? op.compute([](T a, T b) { return high_product(a, b); }, {op[1], op[2]})
                      : op.compute([](T a, T b) { return low_product(a, b); }, {op[1], op[2]});
  });
  return product;
}

}  // namespace

bool decode_carry_operation(Operation& op) {
  const std::string_view name = op.name();
  const bool reads_carry = name == "addc" || name == "subc" || name == "madc";
  const bool writes_carry =
      (reads_carry || name == "add" || name == "sub" || name == "mad") && op.take("cc");
  if (!reads_carry && !writes_carry) {
    return false;
  }
  const Type type = op.take_type();
  const bool multiplies = name.starts_with("mad");
  const bool subtracts = name.starts_with("sub");
  const Value flag = op.builder().carry();
  const std::initializer_list<Value> terms = {multiplies ? half_of_product(op, type) : op[1],
                                              op[multiplies ? 3 : 2],
                                              reads_carry ? flag : Value::of(0)};
  visit_bits<4>(type.size, [&]<class T>(T) {
    // The destination may be a source too, so it is written last.
    const Value result = subtracts
                             ? op.compute([](T a, T b, bool c) -> T { return a - b - c; }, terms)
                             : op.compute([](T a, T b, bool c) -> T { return a + b + c; }, terms);
    if (writes_carry && subtracts) {
      op.assign(flag, [](T a, T b, bool c) { return c ? a <= b : a < b; }, terms);
    } else if (writes_carry) {
      op.assign(flag, [](T a, T b, bool c) { return c ? a >= ~b : a > ~b; }, terms);
    }
    op.copy(op[0], result);
  });
  return true;
}

}  // namespace stoker::emulator::ptx
