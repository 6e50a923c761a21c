#include <stoker/kernels/elementwise/broadcast.h>
#include <stoker/kernels/elementwise/evaluate.h>
#include <stoker/operators/define.h>
#include <stoker/operators/math/broadcast_rules.h>
#include <stoker/operators/math/operations.h>
#include <stoker/operators/math/type_rules.h>

#include <algorithm>
#include <cmath>

namespace stoker::operators {
namespace {

constexpr int kMaxOperands = kernels::Expression::kMaxArguments;

/// Refuses a plain number that would wrap, or become infinite, in the type that it is used in.
void check_literal_fits(const ConstTensorView& literal, DType dtype) {
  const auto value = literal.get<double>(0);
  const bool overflows =
      (dtype == DType::Int32 && literal.get<int32_t>(0) != value) ||
      (dtype == DType::Int64 && literal.dtype == DType::UInt64 &&
       literal.get<uint64_t>(0) > INT64_MAX) ||
      (dtype == DType::Float32 && std::isfinite(value) && std::isinf(literal.get<float>(0)));
  require(!overflows, "the number ", value, " does not fit in ", dtype,
          ", in which this operation is computed. Give it as a constant of a wider type");
}

}  // namespace

struct Arithmetic {
  Operation op = Operation::Plus;
  std::vector<int> literals;

  static void describe(Schema<Arithmetic>& schema) {
    schema.doc("Combines its operands element by element, with broadcasting and type promotion.")
        .in_place()
        .input("first", "The only or left operand.")
        .optional_input("second", "The right operand.")
        .required_arg("op", &Arithmetic::op, "The operation.")
        .arg("literals", &Arithmetic::literals,
             "Which inputs were written as plain numbers. They promote as int32 or float32, but "
             "keep their precision in a wider result. An integer beyond int32 is not listed, and "
             "so promotes as int64.");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    for (const int index : literals) {
      require(index >= 0 && index < inputs.size() && inputs[index].rank() == 0, "'literals' has ",
              index, ", which is not the position of an input that is a single number");
    }
    const auto expression = build(inputs.size(), [&](int index) { return inputs[index].dtype; });
    return broadcast_specs(inputs, expression.steps().back().dtype);
  }

  void run(Sample& sample) const {
    const int count = sample.input_count();
    std::array<ConstTensorView, kMaxOperands> operands;
    Shape shape;
    for (int index = 0; index < count; ++index) {
      operands[index] = sample.input(index);
      shape = kernels::broadcast_shapes(shape, operands[index].shape);
    }
    for (const int index : literals) {
      check_literal_fits(operands[index], working_type(sample.output_spec(0).dtype));
    }
    const auto expression = build(count, [&](int index) { return operands[index].dtype; });
    kernels::evaluate(sample.cpu(), expression, std::span(operands).first(count),
                      sample.output(0, shape));
  }

 private:
  kernels::Expression build(int count, FunctionRef<DType(int)> input_dtype) const {
    kernels::Expression expression;
    std::array<Term, kMaxOperands> terms{};
    for (int index = 0; index < count; ++index) {
      const DType stored = input_dtype(index);
      const bool is_literal = std::ranges::find(literals, index) != literals.end();
      terms[index] = {expression.operand(stored), is_literal ? literal_type(stored) : stored};
    }
    append_operation(expression, op, std::span(terms).first(count));
    return expression;
  }
};

template OperatorSchema schema_of<Arithmetic>(std::string_view);

}  // namespace stoker::operators
