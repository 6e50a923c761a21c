#include <stoker/core/hash.h>
#include <stoker/pipeline/executor/fusion.h>
#include <stoker/pipeline/executor/plan.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace stoker {
namespace {

// A deferred value is computed inside its consumer's call, so a chain of them recurses.
constexpr int kLongestDeferredChain = 16;
constexpr int kNoStage = -1;

uint64_t random_key(const Graph::Entry& entry, uint64_t pipeline_seed) {
  if (entry.node->seed) {
    return derive_key(*entry.node->seed, "operator seed");
  }
  return derive_key(derive_key(pipeline_seed, entry.node->schema->name), entry.draw_index);
}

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
  step.op = node.instantiate();
  step.op->prepare();
  step.kind = step.op->kind();
  if (step.kind == OperatorKind::Reader) {
    check_name_is_free(plan, plan.readers, node);
    require(step.op->size() > 0, "the dataset has no samples");
    step.reader = static_cast<int>(plan.readers.size());
    plan.readers.push_back(number);
  } else if (step.kind == OperatorKind::Feed) {
    require(!node.name.empty(), "nothing could feed it; give it a 'source' or a 'name'");
    check_name_is_free(plan, plan.feeds, node);
    plan.feeds.push_back(number);
  }

  std::vector<TensorSpec> inputs;
  for (const int input : step.inputs) {
    if (plan.values[input].spec) {
      inputs.push_back(*plan.values[input].spec);
    }
  }
  std::vector<TensorSpec> outputs;
  if (inputs.size() == step.inputs.size()) {
    outputs = infer_outputs(node, *step.op, inputs);
  }
  step.first_output = static_cast<int>(plan.values.size());
  for (int output = 0; output < node.output_count; ++output) {
    plan.values.push_back(
        {number, outputs.empty() ? std::nullopt : std::optional(outputs[output])});
  }
  plan.steps.push_back(std::move(step));
}

/// Puts each step in the earliest stage that its inputs allow, and returns each step's stage.
std::vector<int> form_stages(Plan& plan) {
  // Per-sample steps have even phases, and batch steps odd ones.
  std::vector<int> phases(plan.steps.size());
  for (size_t number = 0; number < plan.steps.size(); ++number) {
    int phase = 0;
    for (const int input : plan.steps[number].inputs) {
      phase = std::max(phase, phases[plan.values[input].producer]);
    }
    const bool is_batch = plan.steps[number].kind == OperatorKind::Batch;
    phases[number] = phase + (phase % 2 == static_cast<int>(is_batch) ? 0 : 1);
  }

  std::vector<int> order(plan.steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int number) { return std::pair(phases[number], number); });
  std::vector<int> stage_of(plan.steps.size(), kNoStage);
  for (const int number : order) {
    if (plan.steps[number].kind == OperatorKind::Feed) {
      continue;
    }
    const bool is_batch = phases[number] % 2 == 1;
    if (plan.stages.empty() || is_batch || plan.stages.back().is_batch) {
      plan.stages.push_back({is_batch});
    }
    plan.stages.back().steps.push_back(number);
    stage_of[number] = static_cast<int>(plan.stages.size()) - 1;
  }
  return stage_of;
}

/// Decides which values outlive their stage, and until when.
void mark_kept_values(Plan& plan, const std::vector<int>& stage_of) {
  std::vector<int> last_stage(plan.values.size(), kNoStage);
  for (int number = 0; number < std::ssize(plan.stages); ++number) {
    Plan::Stage& stage = plan.stages[number];
    for (const int step : stage.steps) {
      for (const int input : plan.steps[step].inputs) {
        if (stage_of[plan.values[input].producer] != number && last_stage[input] != number) {
          plan.values[input].is_kept = true;
          stage.imports.push_back(input);
        }
        last_stage[input] = number;
      }
    }
  }
  std::vector<bool> is_output(plan.values.size());
  for (const int output : plan.outputs) {
    plan.values[output].is_kept = is_output[output] = true;
  }
  for (int number = static_cast<int>(plan.values.size()) - 1; number >= 0; --number) {
    Plan::Value& value = plan.values[number];
    const Plan::Step& producer = plan.steps[value.producer];
    const int stage = stage_of[value.producer];
    value.is_kept |= producer.kind == OperatorKind::Batch;
    if (!value.is_kept) {
      continue;
    }
    if (producer.node->schema->is_view) {
      plan.values[producer.inputs[0]].is_kept = true;
    }
    if (stage != kNoStage) {
      plan.stages[stage].exports.push_back(number);
    }
    if (!is_output[number]) {
      plan.stages[std::max(stage, last_stage[number])].expired.push_back(number);
    }
  }
}

void mark_deferrable_values(Plan& plan) {
  std::vector<int> uses(plan.values.size());
  for (const Plan::Step& step : plan.steps) {
    for (int index = 0; index < std::ssize(step.inputs); ++index) {
      uses[step.inputs[index]] += index == step.node->schema->unread_input ? 0 : 1;
    }
  }
  std::vector<int> chain(plan.values.size());
  for (size_t number = 0; number < plan.values.size(); ++number) {
    Plan::Value& value = plan.values[number];
    const Plan::Step& producer = plan.steps[value.producer];
    int before = 0;
    for (const int input : producer.inputs) {
      before = std::max(before, chain[input]);
    }
    value.is_deferrable = !value.is_kept && uses[number] <= 1 && !producer.node->preserve &&
                          before < kLongestDeferredChain;
    chain[number] = value.is_deferrable ? before + 1 : 0;
  }
}

}  // namespace

Plan::Plan(const Graph& graph, uint64_t seed) {
  require(!graph.outputs.empty(), "the pipeline has no outputs; return or set at least one node");
  std::map<const Node*, int> first_outputs;
  const auto value_of = [&](const DataNode& data) {
    return first_outputs.at(data.producer().get()) + data.output();
  };
  for (const Graph::Entry& entry : graph.entries) {
    Step step;
    step.node = entry.node;
    step.random_key = random_key(entry, seed);
    for (const DataNode& input : entry.node->inputs) {
      step.inputs.push_back(value_of(input));
    }
    try {
      add_step(*this, std::move(step));
    } catch (...) {
      rethrow_with_context(entry.node->label());
    }
    first_outputs[entry.node.get()] = steps.back().first_output;
  }
  for (const DataNode& output : graph.outputs) {
    outputs.push_back(value_of(output));
  }
  mark_kept_values(*this, form_stages(*this));
  mark_deferrable_values(*this);
  fuse_steps(*this);
}

}  // namespace stoker
