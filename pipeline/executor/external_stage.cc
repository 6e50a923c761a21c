#include <stoker/core/error_context.h>
#include <stoker/pipeline/executor/external_stage.h>

#include <algorithm>

namespace stoker {
namespace {

/// Python code need not say which sample it found bad.
std::string name_sample(const BatchState& batch, const Plan::Step& step, int sample) {
  if (batch.plan.readers.empty()) {
    return concat("sample ", sample, " of the batch");
  }
  return concat("index ", batch.index(std::max(step.reader, 0), sample), " of the dataset");
}

/// Marks the answer's bad samples, and returns the other pending ones.
std::vector<int> note_bad_samples(BatchState& batch, const Plan::Step& step,
                                  const ExternalAnswer& answer) {
  for (const auto& [place, reason] : answer.bad_samples) {
    if (place < 0 || place >= std::ssize(batch.pending)) {
      throw InternalError("called sample ", place, " of ", batch.pending.size(), " bad");
    }
    const int sample = batch.pending[place];
    batch.members[sample].failure =
        concat(step.node->label(), ": ", name_sample(batch, step, sample), ": ", reason);
  }
  std::vector<int> good = batch.pending;
  std::erase_if(good, [&](int sample) { return batch.members[sample].failure.has_value(); });
  return good;
}

void place_outputs(BatchState& batch, const Plan::Step& step, const std::vector<int>& good,
                   std::vector<TensorList> outputs) {
  require(std::ssize(outputs) == step.node->output_count, "gave ", outputs.size(),
          " outputs, but should have ", step.node->output_count);
  for (int output = 0; output < step.node->output_count; ++output) {
    TensorList& list = outputs[output];
    require(list.size() == std::ssize(good), "output ", output, " has ", list.size(),
            " samples, but the batch has ", good.size(), "; give one for each");
    require(!list.device().is_gpu(), "output ", output, " is on ", list.device(),
            "; give it on the host");
    std::vector<Tensor>& places = batch.samples[step.first_output + output];
    std::vector<Tensor> samples = std::move(list).take_samples();
    for (size_t number = 0; number < good.size() && !places.empty(); ++number) {
      places[good[number]] = std::move(samples[number]);
    }
  }
}

}  // namespace

ExternalRequest make_request(const BatchState& batch, const Plan::Stage& stage) {
  const Plan::Step& step = batch.plan.steps[stage.steps.front()];
  ExternalRequest request{.name = step.node->name};
  for (const int sample : batch.pending) {
    if (step.reader >= 0) {
      request.indices.push_back(batch.index(step.reader, sample));
    }
    request.seeds.push_back(batch.order.schedule().seed_for(step, batch.members[sample].identity));
  }
  for (const int input : step.inputs) {
    const TensorList& list = batch.lists[input];
    request.inputs.push_back(step.branch == Plan::kNoBranch ? list : part_of(list, batch.pending));
  }
  return request;
}

void take_answer(BatchState& batch, const Plan::Stage& stage, ExternalAnswer answer) {
  if (answer.error) {
    std::rethrow_exception(answer.error);
  }
  const Plan::Step& step = batch.plan.steps[stage.steps.front()];
  try {
    if (const std::vector<int> good = note_bad_samples(batch, step, answer); !good.empty()) {
      place_outputs(batch, step, good, std::move(answer.outputs));
    }
  } catch (...) {
    rethrow_with_context(step.node->label());
  }
}

}  // namespace stoker
