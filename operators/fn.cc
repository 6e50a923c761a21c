#include <stoker/operators/call_site.h>
#include <stoker/operators/fn.h>
#include <stoker/pipeline/node.h>

namespace stoker {
namespace {

DataNode arithmetic(const char* operation, std::initializer_list<Operand> operands) {
  const std::source_location where = operands.begin()->where;
  std::vector<DataNode> inputs;
  std::vector<int> literals;
  for (const Operand& operand : operands) {
    if (const DataNode* node = operand.value.node()) {
      inputs.push_back(*node);
    } else {
      // An int64 that int32 cannot hold promotes as what it is.
      const ConstTensorView number = numbers_of(*operand.value.constant()).view();
      if (number.dtype != DType::Int64 || std::in_range<int32_t>(number.get<int64_t>(0))) {
        literals.push_back(static_cast<int>(inputs.size()));
      }
      inputs.push_back(fn("constant", Arguments{{"value", operand.value}}, where));
    }
  }
  return fn("_arithmetic", inputs, {{"op", operation}, {"literals", literals}}, where);
}

}  // namespace

std::vector<DataNode> call_operator(std::string_view name, Inputs inputs, Arguments arguments,
                                    size_t output_count, std::source_location where) {
  auto outputs = make_node(operators::find_operator(name, where), std::move(inputs.nodes),
                           std::move(arguments), operators::origin_of(where));
  require(outputs.size() == output_count, outputs.front().producer()->label(), ": has ",
          outputs.size(), " outputs here; call it as fn<", outputs.size(), ">");
  return outputs;
}

DataNode operator+(const Operand& a, const Operand& b) { return arithmetic("add", {a, b}); }
DataNode operator-(const Operand& a, const Operand& b) { return arithmetic("sub", {a, b}); }
DataNode operator*(const Operand& a, const Operand& b) { return arithmetic("mul", {a, b}); }
DataNode operator/(const Operand& a, const Operand& b) { return arithmetic("div", {a, b}); }
DataNode operator-(const Operand& a) { return arithmetic("neg", {a}); }

}  // namespace stoker
