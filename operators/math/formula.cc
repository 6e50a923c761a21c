#include <stoker/operators/math/formula.h>

#include <stoker/kernels/elementwise/broadcast.h>
#include <stoker/kernels/elementwise/evaluate.h>
#include <stoker/kernels/elementwise/fit.h>
#include <stoker/kernels/gpu/context.h>
#include <stoker/operators/math/type_rules.h>

#include <memory>

namespace stoker::operators {
namespace {

using kernels::Expression;
using Terms = std::array<Term, Operation::kMaxOperands>;

constexpr int kNoPass = -1;

/// One sample's formula.
struct FormulaTask {
  std::span<const Call> calls;
  /// Its inputs, then the results of its calls. Those have only a shape until they are stored.
  std::span<ConstTensorView> tensors;
  TensorView out;
};

/// An input of the formula, or the result of a call.
struct Value {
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

std::span<const int> operands_of(const Call& call) {
  return std::span(call.operands).first(call.operation->operand_count);
}

/// For a plain number that would wrap, or become infinite, in the type that it is used in.
void refuse_literal(double value, DType dtype) {
  throw ArgumentError(
      "the number ", value, " does not fit in ", dtype,
      ", in which this operation is computed. Give it as a constant of a wider type");
}

/// Runs the formula of one sample on the CPU, or those of a batch on a GPU. Its expressions are
/// built once for all of them.
template <class Context>
class FormulaRun {
 public:
  FormulaRun(Context& context, std::span<const FormulaTask> samples)
      : context_(context),
        samples_(samples),
        calls_(samples.front().calls),
        last_(static_cast<int>(samples.front().tensors.size()) - 1),
        input_count_(last_ + 1 - static_cast<int>(calls_.size())),
        values_(last_ + 1) {
    operands_.reserve(last_);
    assign_passes();
  }

  void run_passes() {
    const Scratchpad::Scope scope(context_.scratchpad());
    for (int number = input_count_; number <= last_; ++number) {
      if (values_[number].pass == number) {
        run_pass(number);
      }
    }
  }

 private:
  const Call& call_of(int number) const { return calls_[number - input_count_]; }

  /// Runs the task that `make` gives for each sample.
  template <class Make>
  void run_on_samples(const Make& make) {
    if constexpr (std::same_as<Context, CpuContext>) {
      kernels::run(context_, make(samples_.front()));
    } else {
      std::vector<decltype(make(samples_.front()))> tasks;
      tasks.reserve(samples_.size());
      std::ranges::transform(samples_, std::back_inserter(tasks), make);
      kernels::run(context_, tasks);
    }
  }

  bool have_same_size(int first, int second) const {
    return std::ranges::all_of(samples_, [&](const FormulaTask& sample) {
      return sample.tensors[first].size() == sample.tensors[second].size();
    });
  }

  /// A result joins the pass of its readers, if they share one and do not broadcast it.
  void assign_passes() {
    values_[last_].pass = last_;
    for (int number = last_; number >= input_count_; --number) {
      const Value& reader = values_[number];
      const Call& call = call_of(number);
      for (size_t index = 0; index < operands_of(call).size(); ++index) {
        const int operand = call.operands[index];
        Value& value = values_[operand];
        if (operand >= input_count_) {
          const bool joins = (value.pass == kNoPass || value.pass == reader.pass) &&
                             !call.is_literal[index] && have_same_size(operand, number);
          value.pass = joins ? reader.pass : operand;
        }
      }
    }
  }

  void run_pass(int pass) {
    Expression expression;
    operands_.clear();
    for (int number = input_count_; number <= pass; ++number) {
      if (values_[number].pass == pass) {
        values_[number].step = append_call(expression, call_of(number), pass);
        values_[number].appended_in = pass;
      }
    }
    const DType dtype = expression.dtype_at(values_[pass].step);
    std::vector<ConstTensorView> tensors;
    tensors.reserve(samples_.size() * operands_.size());  // The tasks point into it.
    run_on_samples([&](const FormulaTask& sample) {
      for (const int operand : operands_) {
        tensors.push_back(sample.tensors[operand]);
      }
      const TensorView out = pass == last_
                                 ? sample.out
                                 : context_.scratchpad().tensor(dtype, sample.tensors[pass].shape);
      sample.tensors[pass] = out;
      return kernels::EvaluateTask{&expression, std::span(tensors).last(operands_.size()), out};
    });
  }

  Expression::Value append_call(Expression& expression, const Call& call, int pass) {
    Terms storage{};
    const std::span<Term> terms = std::span(storage).first(call.operation->operand_count);
    for (int index = 0; index < std::ssize(terms); ++index) {
      const int number = call.operands[index];
      Value& value = values_[number];
      if (value.appended_in != pass) {
        value.appended_in = pass;
        value.step = expression.operand(samples_.front().tensors[number].dtype);
        operands_.push_back(number);
      }
      terms[index] = {value.step, promoted_as(call, index, expression.dtype_at(value.step))};
    }
    for (int index = 0; index < std::ssize(terms); ++index) {
      if (terms[index].dtype != expression.dtype_at(terms[index].value) && !call.literals_fit) {
        const DType dtype = working_type(common_type(*call.operation, terms));
        run_on_samples([&](const FormulaTask& sample) {
          return kernels::FitTask{sample.tensors[call.operands[index]], dtype, refuse_literal};
        });
      }
    }
    return append_operation(expression, *call.operation, terms).value;
  }

  Context& context_;
  std::span<const FormulaTask> samples_;
  std::span<const Call> calls_;
  int last_;
  int input_count_;
  std::vector<Value> values_;
  std::vector<int> operands_;  // The values that the current pass reads from memory.
};

void run(CpuContext& cpu, const FormulaTask& task) { FormulaRun(cpu, {&task, 1}).run_passes(); }

void run(GpuContext& gpu, std::span<const FormulaTask> tasks) {
  FormulaRun(gpu, tasks).run_passes();
}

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
  const int input_count = sample.input_count();
  const auto tensors = sample.storage().allocate<ConstTensorView>(input_count + std::ssize(calls));
  for (int number = 0; number < input_count; ++number) {
    std::construct_at(&tensors[number], sample.input(number));
  }
  for (size_t index = 0; index < calls.size(); ++index) {
    Shape& shape = std::construct_at(&tensors[input_count + index])->shape;
    for (const int operand : operands_of(calls[index])) {
      shape = kernels::broadcast_shapes(shape, tensors[operand].shape);
    }
  }
  sample.submit(FormulaTask{calls, tensors, sample.output(0, tensors.back().shape)});
}

}  // namespace stoker::operators
