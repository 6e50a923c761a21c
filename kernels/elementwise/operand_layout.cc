#include <stoker/kernels/elementwise/operand_layout.h>

#include <stoker/kernels/elementwise/broadcast.h>

namespace stoker::kernels {
namespace {

/// The runs of one operand, innermost first.
struct Runs {
  struct Run {
    int64_t inner;
    int64_t extent;
  };

  Runs(const Shape& shape, const Shape& out) {
    bool is_open = false;
    for (int axis = out.rank() - 1, own = shape.rank() - 1; axis >= 0; --axis, --own) {
      if (out[axis] == 1) {
        continue;
      }
      const bool moves = own >= 0 && shape[own] != 1;
      if (moves && is_open) {
        runs[count - 1].extent *= out[axis];
      } else if (moves) {
        runs[count++] = {out_size, out[axis]};
      }
      is_open = moves;
      out_size *= out[axis];
    }
  }

  bool are_those_of(const OperandLayout& layout, std::span<const AxisRun> known) const {
    bool are_same = layout.run_count == count;
    for (int index = 0; are_same && index < count; ++index) {
      const AxisRun& run = known[layout.first_run + count - 1 - index];
      are_same =
          run.inner.divisor() == runs[index].inner && run.extent.divisor() == runs[index].extent;
    }
    return are_same;
  }

  Run runs[(Shape::kCapacity + 1) / 2];
  int count = 0;
  int64_t out_size = 1;
};

}  // namespace

OperandSummary lay_out_operands(std::span<const EvaluateTask> tasks,
                                std::span<OperandLayout> layouts) {
  const size_t operands = tasks.front().operands.size();
  OperandSummary summary{{}, std::vector<bool>(operands, true)};
  std::vector<OperandLayout> latest(operands);
  auto next = layouts.begin();
  for (const EvaluateTask& task : tasks) {
    for (size_t index = 0; index < operands; ++index) {
      const ConstTensorView& operand = task.operands[index];
      check_broadcasts_to(operand.shape, task.out.shape);
      const Runs own(operand.shape, task.out.shape);
      if (own.count == 0 || own.out_size == 0) {
        *next++ = {operand.data, 0, OperandLayout::kScalar};
        continue;
      }
      summary.is_scalar[index] = false;
      OperandLayout& layout = latest[index];
      if (own.runs[0].extent == own.out_size) {
        layout.run_count = OperandLayout::kDense;
      } else if (!own.are_those_of(layout, summary.runs)) {
        layout.first_run = static_cast<int32_t>(summary.runs.size());
        layout.run_count = own.count;
        for (int run = own.count - 1; run >= 0; --run) {
          summary.runs.push_back(
              {FastDivisor(own.runs[run].inner), FastDivisor(own.runs[run].extent)});
        }
      }
      layout.data = operand.data;
      *next++ = layout;
    }
  }
  return summary;
}

}  // namespace stoker::kernels
