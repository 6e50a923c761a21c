#include <stoker/operators/define.h>
#include <stoker/operators/math/broadcast_rules.h>
#include <stoker/operators/math/formula.h>

#include <algorithm>
#include <memory>

namespace stoker::operators {

struct Arithmetic {
  std::string op;
  std::vector<int> literals;
  bool literals_fit = false;
  Call call{.operands = {0, 1, 2}};

  static void describe(Schema<Arithmetic>& schema) {
    schema.doc("Combines its operands element by element, with broadcasting and type promotion.")
        .gpu()
        .in_place()
        .input("first", "The only or left operand.")
        .optional_input("second", "The right operand, or the lower bound of `clamp`.")
        .optional_input("third", "The upper bound of `clamp`.")
        .required_arg("op", &Arithmetic::op, "The operation's name.")
        .arg("literals", &Arithmetic::literals,
             "Which inputs were written as plain numbers. They promote as int32 or float32, but "
             "keep their precision in a wider result. An integer beyond int32 is not listed, and "
             "so promotes as int64.")
        .arg("literals_fit", &Arithmetic::literals_fit,
             "Promises that each literal is in the range of the type that it promotes as. Checking "
             "that on a GPU would make the batch wait for it.");
  }

  void validate() {
    call.operation = &find_operation(op);
    call.literals_fit = literals_fit;
    for (int index = 0; index < Operation::kMaxOperands; ++index) {
      call.is_literal[index] = std::ranges::count(literals, index) > 0;
    }
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    require(inputs.size() == call.operation->operand_count, "'", op, "' takes ",
            call.operation->operand_count, " operands, but got ", inputs.size());
    for (const int index : literals) {
      require(index >= 0 && index < inputs.size() && inputs[index].rank() == 0, "'literals' has ",
              index, ", which is not the position of an input that is a single number");
    }
    return broadcast_specs(inputs, result_type(call, inputs));
  }

  bool reorder_axes(const Shape& /*order*/) const { return true; }

  void run(Sample& sample) const { run_formula(sample, {&call, 1}); }

  static void run_fused(Sample& sample, std::span<const FusedCall> parts) {
    const std::span<Call> calls = sample.storage().allocate<Call>(std::ssize(parts));
    for (size_t index = 0; index < parts.size(); ++index) {
      const auto* part = static_cast<const Arithmetic*>(parts[index].fields);
      std::ranges::copy(parts[index].inputs,
                        std::construct_at(&calls[index], part->call)->operands.begin());
    }
    run_formula(sample, calls);
  }
};

template OperatorSchema schema_of<Arithmetic>(std::string_view);

}  // namespace stoker::operators
