#include <stoker/operators/builtin.h>
#include <stoker/operators/fn.h>
#include <stoker/pipeline/node.h>

namespace stoker {
namespace {

/// Without the folder, which is that of someone's build.
std::string origin_of(std::source_location where) {
  const std::string_view path = where.file_name();
  return concat(path.substr(path.rfind('/') + 1), ':', where.line());
}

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
  const std::string origin = origin_of(where);
  const OperatorSchema* schema = nullptr;
  try {
    schema = &default_registry().find(name);
  } catch (...) {
    rethrow_with_context(origin);
  }
  auto outputs = make_node(*schema, std::move(inputs.nodes), std::move(arguments), origin);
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
