#include <stoker/core/hash.h>
#include <stoker/pipeline/executor/batch_state.h>

namespace stoker {
namespace {

void infer_step(BatchState& batch, const Plan::Step& step) {
  std::vector<TensorSpec> inputs;
  inputs.reserve(step.inputs.size());
  bool is_as_planned = batch.plan.values[step.first_output].spec.has_value();
  for (const int input : step.inputs) {
    inputs.push_back(batch.specs[input]);
    is_as_planned = is_as_planned && batch.plan.values[input].spec == batch.specs[input];
  }
  std::vector<TensorSpec> outputs;
  if (!is_as_planned) {
    outputs = infer_outputs_or_throw(*step.node, *step.op, inputs);
  }
  for (int output = 0; output < step.node->output_count; ++output) {
    const int value = step.first_output + output;
    batch.specs[value] = is_as_planned ? *batch.plan.values[value].spec : outputs[output];
  }
}

void allocate_outputs(BatchState& batch, const Plan::Step& step) {
  for (int output = 0; output < step.node->output_count; ++output) {
    const int value = step.first_output + output;
    if (!batch.plan.values[value].is_kept) {
      continue;
    }
    const Shape& shape = batch.specs[value].shape;
    if (shape.is_known() && !step.node->schema->is_view && !batch.plan.values[value].is_borrowed) {
      batch.reserve(value, std::vector(batch.size, shape));
    } else {
      batch.samples[value].resize(batch.size);
    }
  }
}

}  // namespace

Rng draw_for(const Plan::Step& step, const Pick& identity) {
  return {derive_key(step.random_key, identity.epoch), static_cast<uint64_t>(identity.position)};
}

void BatchState::begin() {
  specs.resize(plan.values.size());
  samples.resize(plan.values.size());
  lists.resize(plan.values.size());
  for (size_t feed = 0; feed < fed.size(); ++feed) {
    const Plan::Step& step = plan.steps[plan.feeds[feed]];
    if (fed[feed].error) {
      std::rethrow_exception(fed[feed].error);
    }
    const TensorList& batch = fed[feed].batch;
    if (batch.size() != size) {
      throw ArgumentError(step.node->label(), ": was fed ", batch.size(),
                          " samples, but the pipeline's other sources give ", size,
                          " in this batch; feed the same number to each");
    }
    lists[step.first_output] = batch;
  }
}

void BatchState::begin_stage(const Plan::Stage& stage) {
  for (const int value : stage.imports) {
    specs[value] = lists[value].spec();
  }
  for (const int number : stage.steps) {
    const Plan::Step& step = plan.steps[number];
    try {
      infer_step(*this, step);
      if (stage.kind != Plan::Stage::Kind::Gpu) {
        allocate_outputs(*this, step);
      }
    } catch (...) {
      rethrow_with_context(step.node->label());
    }
  }
}

void BatchState::end_stage(const Plan::Stage& stage) {
  for (const int value : stage.exports) {
    if (stage.kind != Plan::Stage::Kind::Gpu) {
      lists[value] = TensorList(std::exchange(samples[value], {}), buffers);
    }
  }
  for (const int value : stage.expired) {
    lists[value] = {};
  }
}

void BatchState::reserve(int value, std::span<const Shape> shapes) {
  samples[value].clear();
  const TensorSpec& spec = specs[value];
  const Shape total{total_volume(shapes)};
  const Tensor whole(acquire(value, total.volume() * size_of(spec.dtype)), spec.dtype, total);
  samples[value] = TensorList::divide(whole, shapes, spec.layout).take_samples();
}

Tensor BatchState::allocate(int value, const Shape& shape) const {
  const TensorSpec& spec = specs[value];
  return {acquire(value, shape.volume() * size_of(spec.dtype)), spec.dtype, shape, spec.layout};
}

Buffer BatchState::acquire(int value, int64_t bytes) const {
  const int stage = plan.values[value].upload_stage;
  Buffer pinned = stage < 0 ? nullptr : uploads[stage]->claim(bytes);
  return pinned ? pinned : buffers.acquire(bytes);
}

}  // namespace stoker
