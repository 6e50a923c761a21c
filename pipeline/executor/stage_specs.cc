#include <stoker/core/error_context.h>
#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/content_typed.h>
#include <stoker/pipeline/executor/stage_specs.h>
#include <stoker/pipeline/inference.h>
#include <stoker/pipeline/object_layout.h>

#include <algorithm>

namespace stoker {
namespace {

using Absence = BatchState::Absence;

const Absence& untaken() {
  static const auto* const reason =
      new Absence(std::make_shared<const std::string>("no sample takes this branch"));
  return *reason;
}

/// Why a step lacks its inputs, or null. A merge makes do with one branch's.
Absence absence_of_inputs(BatchState& batch, const Plan::Step& step) {
  const auto absent = std::ranges::find_if(
      step.inputs, [&](int input) { return batch.absences[input] != nullptr; });
  if (absent == step.inputs.end()) {
    return nullptr;
  }
  const int other = step.inputs[absent == step.inputs.begin() && step.inputs.size() > 1 ? 1 : 0];
  if (!is_merge(*step.node) || batch.absences[other] || batch.absences[step.inputs[2]]) {
    return batch.absences[*absent];
  }
  batch.specs[*absent] = batch.plan.values[*absent].spec.value_or(batch.specs[other]);
  return nullptr;
}

void infer_step(BatchState& batch, const Plan::Step& step) {
  bool is_as_planned = batch.plan.values[step.first_output].spec.has_value();
  for (const int input : step.inputs) {
    require(batch.specs[input].layout.names() != kObjectLayout,
            "an input holds Python objects, such as strings or None, but operators take tensors; "
            "return arrays, numbers or bytes, or convert them with python_function");
    is_as_planned = is_as_planned && batch.plan.values[input].spec == batch.specs[input];
  }
  std::vector<TensorSpec> outputs;
  if (const ContentTypedOperator* op = ContentTypedOperator::find(*step.op)) {
    outputs = {op->infer_from(part_of(batch.lists[step.inputs[0]], batch.takers(step.branch)))};
  } else if (!is_as_planned) {
    std::vector<TensorSpec> inputs;
    inputs.reserve(step.inputs.size());
    for (const int input : step.inputs) {
      inputs.push_back(batch.specs[input]);
    }
    outputs = infer_outputs_or_throw(*step.node, *step.op, inputs);
  }
  for (int output = 0; output < step.node->output_count; ++output) {
    const int value = step.first_output + output;
    batch.specs[value] = is_as_planned ? *batch.plan.values[value].spec : outputs[output];
  }
}

/// Sets the specs of a step's outputs, or returns why they have none.
Absence try_to_infer(BatchState& batch, const Plan::Stage& stage, const Plan::Step& step) {
  // Elsewhere the stage itself has yet to decide which samples take the branch.
  const bool is_decided =
      stage.kind != Plan::Stage::Kind::Samples || ContentTypedOperator::find(*step.op) != nullptr;
  if (is_decided && !batch.is_taken(step.branch)) {
    return untaken();
  }
  if (Absence absence = absence_of_inputs(batch, step)) {
    return absence;
  }
  try {
    if (stage.kind != Plan::Stage::Kind::External) {
      infer_step(batch, step);
    }
  } catch (const ArgumentError& error) {
    if (is_decided || step.branch == Plan::kNoBranch) {
      throw;
    }
    // The condition may be there to keep just such inputs out.
    return std::make_shared<const std::string>(concat(step.node->label(), ": ", error.what()));
  }
  return nullptr;
}

}  // namespace

void infer_stage(BatchState& batch, const Plan::Stage& stage) {
  for (const int value : stage.imports) {
    batch.specs[value] = batch.lists[value].spec();
    batch.absences[value] = batch.lists[value].size() == 0 ? untaken() : nullptr;
  }
  for (const int number : stage.steps) {
    const Plan::Step& step = batch.plan.steps[number];
    try {
      std::fill_n(batch.absences.begin() + step.first_output, step.node->output_count,
                  try_to_infer(batch, stage, step));
    } catch (...) {
      rethrow_with_context(step.node->label());
    }
  }
}

}  // namespace stoker
