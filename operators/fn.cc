#include <stoker/operators/call_site.h>
#include <stoker/operators/fn.h>
#include <stoker/operators/math/literals.h>
#include <stoker/pipeline/node.h>

namespace stoker {
namespace {

DataNode arithmetic(const char* operation, std::initializer_list<Operand> operands) {
  const std::source_location where = operands.begin()->where;
  std::vector<DataNode> inputs;
  operators::LiteralArguments numbers;
  for (const Operand& operand : operands) {
    if (const DataNode* node = operand.value.node()) {
      inputs.push_back(*node);
    } else {
      numbers.add(static_cast<int>(inputs.size()), numbers_of(*operand.value.constant()).view());
      inputs.push_back(fn("constant", Arguments{{"value", operand.value}}, where));
    }
  }
  return fn(
      "_arithmetic", inputs,
      {{"op", operation}, {"literals", numbers.literals}, {"literals_fit", numbers.literals_fit}},
      where);
}

}  // namespace

std::vector<DataNode> call_operator(std::string_view name, Inputs inputs, Arguments arguments,
                                    size_t output_count, std::source_location where) {
  auto outputs = make_node(operators::find_operator(name, where), std::move(inputs.nodes),
                           std::move(arguments), origin_of(where));
  require(outputs.size() == output_count, outputs.front().producer()->label(), ": has ",
          outputs.size(), " outputs here; call it as fn<", outputs.size(), ">");
  return outputs;
}

DataNode operator+(const Operand& a, const Operand& b) { return arithmetic("add", {a, b}); }
DataNode operator-(const Operand& a, const Operand& b) { return arithmetic("sub", {a, b}); }
DataNode operator*(const Operand& a, const Operand& b) { return arithmetic("mul", {a, b}); }
DataNode operator/(const Operand& a, const Operand& b) { return arithmetic("div", {a, b}); }
DataNode operator%(const Operand& a, const Operand& b) { return arithmetic("mod", {a, b}); }
DataNode operator==(const Operand& a, const Operand& b) { return arithmetic("eq", {a, b}); }
DataNode operator!=(const Operand& a, const Operand& b) { return arithmetic("ne", {a, b}); }
DataNode operator<(const Operand& a, const Operand& b) { return arithmetic("lt", {a, b}); }
DataNode operator<=(const Operand& a, const Operand& b) { return arithmetic("le", {a, b}); }
DataNode operator>(const Operand& a, const Operand& b) { return arithmetic("gt", {a, b}); }
DataNode operator>=(const Operand& a, const Operand& b) { return arithmetic("ge", {a, b}); }
DataNode operator&(const Operand& a, const Operand& b) { return arithmetic("bitwise_and", {a, b}); }
DataNode operator|(const Operand& a, const Operand& b) { return arithmetic("bitwise_or", {a, b}); }
DataNode operator^(const Operand& a, const Operand& b) { return arithmetic("bitwise_xor", {a, b}); }
DataNode operator+(const Operand& a) { return arithmetic("pos", {a}); }
DataNode operator-(const Operand& a) { return arithmetic("neg", {a}); }
DataNode operator~(const Operand& a) { return arithmetic("invert", {a}); }

namespace math {

DataNode abs(const Operand& x) { return arithmetic("abs", {x}); }
DataNode fabs(const Operand& x) { return arithmetic("fabs", {x}); }
DataNode floor(const Operand& x) { return arithmetic("floor", {x}); }
DataNode ceil(const Operand& x) { return arithmetic("ceil", {x}); }
DataNode sqrt(const Operand& x) { return arithmetic("sqrt", {x}); }
DataNode rsqrt(const Operand& x) { return arithmetic("rsqrt", {x}); }
DataNode cbrt(const Operand& x) { return arithmetic("cbrt", {x}); }
DataNode exp(const Operand& x) { return arithmetic("exp", {x}); }
DataNode log(const Operand& x) { return arithmetic("log", {x}); }
DataNode log2(const Operand& x) { return arithmetic("log2", {x}); }
DataNode log10(const Operand& x) { return arithmetic("log10", {x}); }
DataNode sin(const Operand& x) { return arithmetic("sin", {x}); }
DataNode cos(const Operand& x) { return arithmetic("cos", {x}); }
DataNode tan(const Operand& x) { return arithmetic("tan", {x}); }
DataNode asin(const Operand& x) { return arithmetic("asin", {x}); }
DataNode acos(const Operand& x) { return arithmetic("acos", {x}); }
DataNode atan(const Operand& x) { return arithmetic("atan", {x}); }
DataNode sinh(const Operand& x) { return arithmetic("sinh", {x}); }
DataNode cosh(const Operand& x) { return arithmetic("cosh", {x}); }
DataNode tanh(const Operand& x) { return arithmetic("tanh", {x}); }
DataNode asinh(const Operand& x) { return arithmetic("asinh", {x}); }
DataNode acosh(const Operand& x) { return arithmetic("acosh", {x}); }
DataNode atanh(const Operand& x) { return arithmetic("atanh", {x}); }
DataNode atan2(const Operand& y, const Operand& x) { return arithmetic("atan2", {y, x}); }
DataNode pow(const Operand& base, const Operand& exponent) {
  return arithmetic("pow", {base, exponent});
}
DataNode fpow(const Operand& base, const Operand& exponent) {
  return arithmetic("fpow", {base, exponent});
}
DataNode floordiv(const Operand& a, const Operand& b) { return arithmetic("floordiv", {a, b}); }
DataNode min(const Operand& a, const Operand& b) { return arithmetic("min", {a, b}); }
DataNode max(const Operand& a, const Operand& b) { return arithmetic("max", {a, b}); }
DataNode clamp(const Operand& value, const Operand& lo, const Operand& hi) {
  return arithmetic("clamp", {value, lo, hi});
}

}  // namespace math
}  // namespace stoker
