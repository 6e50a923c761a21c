#pragma once

#include <stoker/kernels/elementwise/evaluate.h>
#include <stoker/kernels/gpu/fast_divisor.h>

namespace stoker::kernels {

/// Adjacent axes of the output, along none of which an operand is broadcast.
struct AxisRun {
  /// The output's elements in one index of them, and their number of indices.
  FastDivisor inner;
  FastDivisor extent;
};

/// Where a GPU kernel finds the elements of one task's operand.
struct alignas(16) OperandLayout {
  static constexpr int32_t kScalar = 0;
  static constexpr int32_t kDense = -1;

  const std::byte* data;
  /// Its runs, outermost first, unless their count is one of the above.
  int32_t first_run;
  int32_t run_count;
};

/// What the layouts of a launch have in common.
struct OperandSummary {
  std::vector<AxisRun> runs;
  /// For each operand, whether it is one number in every task that has work.
  std::vector<bool> is_scalar;
};

/// Fills `layouts`, task by task. Throws `ArgumentError` if an operand does not broadcast.
OperandSummary lay_out_operands(std::span<const EvaluateTask> tasks,
                                std::span<OperandLayout> layouts);

}  // namespace stoker::kernels
