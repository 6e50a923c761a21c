#include <stoker/pipeline/executor/step_call.h>

namespace stoker {

StepCall::StepCall(BatchState& batch, const Plan::Step& step)
    : batch_size_(batch.size()),
      takers_(batch.takers(step.branch)),
      call_{.node = *step.node,
            .op = *(step.parts.empty() ? step : batch.plan.steps[step.parts.back()]).op,
            .size = static_cast<int>(takers_.size()),
            .places = takers_,
            .fused = step.calls} {
  parts_.reserve(step.inputs.size());
  for (const int value : step.inputs) {
    // Only a merge may lack an input, and then every sample takes the other one.
    const int present = batch.lists[value].size() > 0 ? value
                        : value == step.inputs[0]     ? step.inputs[1]
                                                      : step.inputs[0];
    const TensorList& list = batch.lists[present];
    call_.inputs.push_back(
        call_.size == batch_size_ ? &list : &parts_.emplace_back(part_of(list, takers_)));
    call_.input_specs.push_back(batch.specs[present]);
  }
  const auto first_spec = batch.specs.begin() + step.first_output;
  call_.output_specs.assign(first_spec, first_spec + step.node->output_count);
  if (step.node->schema->is_random) {
    call_.rng = [&batch, &step, this](int sample) { return batch.draw(step, takers_[sample]); };
  }
  call_.count_tokens = [&batch, &step, this](int sample, const TokenCount& count) {
    batch.count_tokens(step, takers_[sample], count);
  };
}

std::vector<Tensor> StepCall::in_place(std::vector<Tensor> results) const {
  return spread(std::move(results), takers_, batch_size_);
}

}  // namespace stoker
