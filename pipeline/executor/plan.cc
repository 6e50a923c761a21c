#include <stoker/core/error_context.h>
#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/executor/plan.h>
#include <stoker/pipeline/executor/stages.h>
#include <stoker/pipeline/inference.h>
#include <stoker/pipeline/mix_reader.h>
#include <stoker/pipeline/transfer.h>

#include <algorithm>
#include <map>

namespace stoker {
namespace {

/// Readers and feeds are looked up by name.
void check_name_is_free(const Plan& plan, const std::vector<int>& peers, const Node& node) {
  for (const int peer : peers) {
    const Node& other = *plan.steps[peer].node;
    require(node.name.empty() || node.name != other.name, "the name '", node.name,
            "' is already that of ", other.label(), "; give each its own");
  }
}

void add_step(Plan& plan, Plan::Step step) {
  const Node& node = *step.node;
  const int number = static_cast<int>(plan.steps.size());
  step.op = prepare_operator(node);
  step.kind = step.op->kind();
  if (step.op->reader_arguments() != nullptr) {
    check_name_is_free(plan, plan.readers, node);
    require(step.op->size() > 0, "the dataset has no samples");
    step.reader = static_cast<int>(plan.readers.size());
    plan.readers.push_back(number);
  } else if (step.kind == OperatorKind::Feed) {
    require(!node.name.empty(), "nothing could feed it; give it a 'source' or a 'name'");
    check_name_is_free(plan, plan.feeds, node);
    plan.feeds.push_back(number);
  } else if (is_if(node)) {
    step.first_decided = static_cast<int>(plan.deciders.size());
    plan.deciders.insert(plan.deciders.end(), 2, number);
  }

  std::vector<TensorSpec> inputs;
  for (const int input : step.inputs) {
    if (plan.values[input].spec) {
      inputs.push_back(*plan.values[input].spec);
    }
  }
  std::vector<TensorSpec> outputs;
  if (inputs.size() == step.inputs.size()) {
    outputs = infer_outputs_ahead(node, *step.op, std::move(inputs));
  }
  step.first_output = static_cast<int>(plan.values.size());
  for (int output = 0; output < node.output_count; ++output) {
    plan.values.push_back(
        {number, outputs.empty() ? std::nullopt : std::optional(outputs[output])});
  }
  plan.steps.push_back(std::move(step));
}

/// The step that has uploaded the same value already, if `step` is a plain upload.
const Plan::Step* find_same_upload(const Plan& plan, const Plan::Step& step) {
  const auto is_plain_upload = [](const Plan::Step& candidate) {
    return candidate.node->schema->name == upload_schema().name &&
           candidate.node->arguments.empty();
  };
  if (!is_plain_upload(step)) {
    return nullptr;
  }
  const auto same = std::ranges::find_if(plan.steps, [&](const Plan::Step& other) {
    return other.inputs == step.inputs && is_plain_upload(other);
  });
  return same == plan.steps.end() ? nullptr : &*same;
}

}  // namespace

Plan::Plan(const Graph& graph) {
  require(!graph.outputs.empty(), "the pipeline has no outputs; return or set at least one node");
  std::map<const Node*, int> first_outputs;
  const auto value_of = [&](const DataNode& data) {
    return first_outputs.at(data.producer().get()) + data.output();
  };
  const std::set<const Node*> mixed = mixed_readers(graph);
  for (const Graph::Entry& entry : graph.entries) {
    if (mixed.contains(entry.node.get())) {
      continue;
    }
    Step step;
    step.node = entry.node;
    step.draw_index = entry.draw_index;
    if (!is_mix(*entry.node)) {
      std::ranges::transform(entry.node->inputs, std::back_inserter(step.inputs), value_of);
    }
    if (const std::optional<DataNode>& guard = entry.node->guard) {
      step.branch = steps[values[value_of(*guard)].producer].first_decided + guard->output();
    }
    if (const Step* same = find_same_upload(*this, step)) {
      first_outputs[entry.node.get()] = same->first_output;
      continue;
    }
    try {
      add_step(*this, std::move(step));
    } catch (...) {
      rethrow_with_context(entry.node->label());
    }
    first_outputs[entry.node.get()] = steps.back().first_output;
  }
  for (const DataNode& output : graph.outputs) {
    try {
      check_outside_branches(output);
    } catch (...) {
      rethrow_with_context(concat("output ", outputs.size(), " of the pipeline"));
    }
    outputs.push_back(value_of(output));
  }
  form_stages(*this);
}

}  // namespace stoker
