#include <stoker/core/error_context.h>
#include <stoker/pipeline/executor/batch_runner.h>
#include <stoker/pipeline/executor/sample_runner.h>
#include <stoker/pipeline/executor/step_call.h>
#include <stoker/pipeline/sample_batch.h>
#include <stoker/pipeline/sample_checks.h>

#include <algorithm>

namespace stoker {
namespace {

class StepBatch final : public SampleBatch {
 public:
  StepBatch(BatchState& batch, const Plan::Stage& stage, Worker& worker)
      : batch_(batch),
        stage_(stage),
        step_(batch.plan.steps[stage.steps.front()]),
        worker_(worker),
        runner_(batch, stage, worker) {}

  int size() const override { return batch_.size(); }
  const TensorList& input(int index) const override {
    return batch_.lists[step_.inputs[checked_port("input", index, step_.inputs.size())]];
  }
  CpuContext& cpu() override { return worker_; }
  Scratchpad& storage() override { return worker_.storage(); }

  void reserve_output(int index, std::span<const Shape> shapes) override {
    if (std::ssize(shapes) != size()) {
      throw InternalError("reserved ", shapes.size(), " samples in a batch of ", size());
    }
    batch_.reserve(step_.first_output + index, shapes);
  }

  void with_sample(int index, FunctionRef<void(Sample&)> visit) override {
    runner_.visit(index, visit);
  }

  void for_each_sample(FunctionRef<void(Sample&, int)> visit) override {
    worker_.parallel_for(size(), [&](CpuContext& context, int64_t number) {
      const int index = static_cast<int>(number);
      const auto visit_this = [&](Sample& sample) { visit(sample, index); };
      if (&context == &worker_) {
        runner_.visit(index, visit_this);
      } else {
        SampleRunner(batch_, stage_, static_cast<Worker&>(context)).visit(index, visit_this);
      }
    });
  }

  void run() {
    try {
      const Scratchpad::Scope scope(worker_.scratchpad());
      const Scratchpad::Scope storage_scope(worker_.storage());
      step_.op->run(*this);
      for (const int value : stage_.exports) {
        if (!std::ranges::all_of(batch_.samples[value], &Tensor::has_memory)) {
          throw InternalError("did not set all of its outputs");
        }
      }
    } catch (...) {
      rethrow_with_context(step_.node->label());
    }
  }

 private:
  BatchState& batch_;
  const Plan::Stage& stage_;
  const Plan::Step& step_;
  Worker& worker_;
  SampleRunner runner_;
};

/// The operator sees a batch of just the samples that take its branch.
void run_in_branch(BatchState& batch, const Plan::Step& step, Worker& worker) {
  try {
    const StepCall call(batch, step);
    int value = step.first_output;
    for (std::vector<Tensor>& results : ListBatch(call.call(), worker, batch.buffers).run()) {
      batch.samples[value++] = call.in_place(std::move(results));
    }
  } catch (...) {
    rethrow_with_context(step.node->label());
  }
}

}  // namespace

void run_batch_stage(BatchState& batch, const Plan::Stage& stage, Worker& worker) {
  if (const Plan::Step& step = batch.plan.steps[stage.steps.front()];
      step.branch != Plan::kNoBranch) {
    run_in_branch(batch, step, worker);
  } else {
    StepBatch(batch, stage, worker).run();
  }
}

}  // namespace stoker
