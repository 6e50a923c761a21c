#include <stoker/operators/math/formula.h>

#include <stoker/kernels/elementwise/broadcast.h>
#include <stoker/kernels/elementwise/evaluate.h>
#include <stoker/operators/math/type_rules.h>

#include <cmath>

namespace stoker::operators {
namespace {

using kernels::Expression;
using Terms = std::array<Term, Operation::kMaxOperands>;

constexpr int kNoPass = -1;

/// An input of the formula, or the result of a call.
struct Value {
  ConstTensorView tensor;  // Only the shape, for a result that is not stored.
  /// The pass that computes it. A pass has the number of the value that it stores.
  int pass = kNoPass;
  /// The pass in whose expression it is `step`.
  int appended_in = kNoPass;
  Expression::Value step = 0;
};

/// The type that an operand promotes as. A comparison gives bool, so even a huge literal is exact.
DType promoted_as(const Call& call, int index, DType stored) {
  const bool compares_huge =
      call.operation->types == Operation::Types::Comparison && stored == DType::UInt64;
  return call.is_literal[index] && !compares_huge ? literal_type(stored) : stored;
}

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

class FormulaRun {
 public:
  FormulaRun(Sample& sample, std::span<const Call> calls)
      : sample_(sample),
        calls_(calls),
        input_count_(sample.input_count()),
        last_(input_count_ + static_cast<int>(calls.size()) - 1),
        values_(last_ + 1) {
    for (int number = 0; number < input_count_; ++number) {
      values_[number].tensor = sample.input(number);
    }
    for (int number = input_count_; number <= last_; ++number) {
      Shape& shape = values_[number].tensor.shape;
      for (const int operand : operands_of(number)) {
        shape = kernels::broadcast_shapes(shape, values_[operand].tensor.shape);
      }
    }
    assign_passes();
  }

  void run() {
    for (int number = input_count_; number <= last_; ++number) {
      if (values_[number].pass == number) {
        run_pass(number);
      }
    }
  }

 private:
  const Call& call_of(int number) const { return calls_[number - input_count_]; }

  std::span<const int> operands_of(int number) const {
    return std::span(call_of(number).operands).first(call_of(number).operation->operand_count);
  }

  /// A result joins the pass of its readers, if they share one and do not broadcast it.
  void assign_passes() {
    values_[last_].pass = last_;
    for (int number = last_; number >= input_count_; --number) {
      const Value& reader = values_[number];
      for (size_t index = 0; index < operands_of(number).size(); ++index) {
        const int operand = operands_of(number)[index];
        Value& value = values_[operand];
        if (operand >= input_count_) {
          const bool joins = (value.pass == kNoPass || value.pass == reader.pass) &&
                             value.tensor.size() == reader.tensor.size() &&
                             !call_of(number).is_literal[index];
          value.pass = joins ? reader.pass : operand;
        }
      }
    }
  }

  void run_pass(int pass) {
    Expression expression;
    tensors_.clear();
    for (int number = input_count_; number <= pass; ++number) {
      if (values_[number].pass == pass) {
        values_[number].step = append_call(expression, number, pass);
        values_[number].appended_in = pass;
      }
    }
    Value& result = values_[pass];
    const TensorView out = pass == last_
                               ? sample_.output(0, result.tensor.shape)
                               : sample_.cpu().scratchpad().tensor(expression.dtype_at(result.step),
                                                                   result.tensor.shape);
    kernels::evaluate(sample_.cpu(), expression, tensors_, out);
    result.tensor = out;
  }

  Expression::Value append_call(Expression& expression, int number, int pass) {
    const Call& call = call_of(number);
    Terms storage{};
    const std::span<Term> terms = std::span(storage).first(call.operation->operand_count);
    for (int index = 0; index < std::ssize(terms); ++index) {
      Value& value = values_[call.operands[index]];
      if (value.appended_in != pass) {
        value.appended_in = pass;
        value.step = expression.operand(value.tensor.dtype);
        tensors_.push_back(value.tensor);
      }
      terms[index] = {value.step, promoted_as(call, index, expression.dtype_at(value.step))};
    }
    for (int index = 0; index < std::ssize(terms); ++index) {
      const ConstTensorView& tensor = values_[call.operands[index]].tensor;
      if (call.is_literal[index] && terms[index].dtype != tensor.dtype) {
        check_literal_fits(tensor, working_type(common_type(*call.operation, terms)));
      }
    }
    return append_operation(expression, *call.operation, terms).value;
  }

  Sample& sample_;
  std::span<const Call> calls_;
  int input_count_;
  int last_;
  std::vector<Value> values_;
  std::vector<ConstTensorView> tensors_;  // The operands of the current pass.
};

}  // namespace

DType result_type(const Call& call, const InputSpecs& operands) {
  Expression expression;
  Terms terms{};
  for (int index = 0; index < operands.size(); ++index) {
    const DType stored = operands[index].dtype;
    terms[index] = {expression.operand(stored), promoted_as(call, index, stored)};
  }
  return append_operation(expression, *call.operation, std::span(terms).first(operands.size()))
      .dtype;
}

void run_formula(Sample& sample, std::span<const Call> calls) {
  const Scratchpad::Scope scope(sample.cpu().scratchpad());
  FormulaRun(sample, calls).run();
}

}  // namespace stoker::operators
