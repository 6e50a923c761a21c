#pragma once

#include <stoker/operators/math/operations.h>
#include <stoker/pipeline/per_sample.h>

namespace stoker::operators {

/// One operation in a formula, which is a list of calls whose last gives the result.
struct Call {
  const Operation* operation = nullptr;
  /// The formula's inputs are numbered first, and then the results of its calls.
  std::array<int, Operation::kMaxOperands> operands{};
  /// Whether each operand was written as a plain number.
  std::array<bool, Operation::kMaxOperands> is_literal{};
  /// Whether those are known to be in the range of the type that they promote as.
  bool literals_fit = false;
};

/// The dtype that `call` gives for these operands. Throws `ArgumentError` if it refuses them.
DType result_type(const Call& call, const InputSpecs& operands);

/// Computes the sample's output from its inputs, in one pass over memory. Only a result that is
/// broadcast to a larger one is stored, since it would otherwise be computed many times over.
/// `calls` must be the operator's, or in the sample's `storage()`.
void run_formula(Sample& sample, std::span<const Call> calls);

}  // namespace stoker::operators
