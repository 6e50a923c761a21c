#include <stoker/pipeline/content_typed.h>
#include <stoker/pipeline/executor/fusion.h>
#include <stoker/pipeline/executor/stages.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace stoker {
namespace {

using Kind = Plan::Stage::Kind;

// A deferred value is computed inside its consumer's call, so a chain of them recurses.
constexpr int kLongestDeferredChain = 16;
constexpr int kNoStage = -1;

Kind kind_of(const Plan::Step& step) {
  if (step.node->is_on_gpu || step.kind == OperatorKind::Download) {
    return Kind::Gpu;
  }
  if (step.kind == OperatorKind::External) {
    return Kind::External;
  }
  return step.kind == OperatorKind::Batch ? Kind::Batch : Kind::Samples;
}

bool has_own_stage(const Plan::Step& step) {
  return step.kind == OperatorKind::External || kind_of(step) == Kind::Batch ||
         ContentTypedOperator::find(*step.op) != nullptr;
}

/// When a step runs. Each round does all that it can on the CPU and then all that it can on the
/// GPU, so that its uploads are one transfer. Only what the host needs back starts another.
struct Phase {
  int round = 0;
  bool is_gpu = false;
  /// On the CPU, even for per-sample steps and odd for those with a stage of their own.
  int number = 0;

  friend auto operator<=>(const Phase&, const Phase&) = default;
};

Phase earliest_phase(const Plan& plan, const Plan::Step& step, const std::vector<Phase>& phases,
                     Phase phase) {
  const Kind kind = kind_of(step);
  if (kind == Kind::External && step.inputs.empty() && step.branch == Plan::kNoBranch) {
    return {.number = -1};  // Bad samples of the first stage are the cheapest to substitute.
  }
  if (step.branch != Plan::kNoBranch) {
    phase = std::max(phase, phases[plan.deciders[step.branch]]);
  }
  for (const int input : step.inputs) {
    const int producer = plan.values[input].producer;
    const Phase before = phases[producer];
    const bool stays_on_gpu = kind == Kind::Gpu && plan.steps[producer].node->is_on_gpu;
    phase = std::max(phase, before.is_gpu && !stays_on_gpu ? Phase{before.round + 1} : before);
  }
  if (kind == Kind::Gpu) {
    return {phase.round, true};
  }
  phase.number += phase.number % 2 == static_cast<int>(has_own_stage(step)) ? 0 : 1;
  return phase;
}

/// Its result, such as a permutation, is void once a bad sample has been skipped.
bool depends_on_batch_size(const Plan::Step& step) {
  return step.kind == OperatorKind::Batch && step.inputs.empty();
}

/// Each step's earliest phase, with those that `depends_on_batch_size` not before `settled`.
std::vector<Phase> find_phases(const Plan& plan, const Phase& settled) {
  std::vector<Phase> phases;
  phases.reserve(plan.steps.size());
  for (const Plan::Step& step : plan.steps) {
    phases.push_back(
        earliest_phase(plan, step, phases, depends_on_batch_size(step) ? settled : Phase{}));
  }
  return phases;
}

/// The phase after all that may skip a sample, and need not wait for the batch's size.
Phase settled_phase(const Plan& plan) {
  const Phase never{std::numeric_limits<int>::max() / 2};
  Phase settled;
  for (const Phase& phase : find_phases(plan, never)) {
    if (phase < never && !phase.is_gpu) {
      settled = std::max(settled, {phase.round, false, phase.number + 1});
    }
  }
  return settled;
}

/// Puts each step in the earliest stage that its inputs allow, and returns each step's stage.
std::vector<int> assign_stages(Plan& plan) {
  const std::vector<Phase> phases = find_phases(plan, settled_phase(plan));

  std::vector<int> order(plan.steps.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int number) { return std::pair(phases[number], number); });
  std::vector<int> stage_of(plan.steps.size(), kNoStage);
  std::optional<Phase> previous;
  for (const int number : order) {
    const Plan::Step& step = plan.steps[number];
    if (step.kind == OperatorKind::Feed) {
      continue;
    }
    if (std::exchange(previous, phases[number]) != phases[number] || has_own_stage(step)) {
      plan.stages.push_back({kind_of(step)});
    }
    plan.stages.back().steps.push_back(number);
    if (step.kind == OperatorKind::Upload) {
      plan.stages.back().uploads.push_back(number);
    }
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
    plan.values[output].is_kept = plan.values[output].is_visible = is_output[output] = true;
  }
  for (int number = static_cast<int>(plan.values.size()) - 1; number >= 0; --number) {
    Plan::Value& value = plan.values[number];
    const Plan::Step& producer = plan.steps[value.producer];
    const int stage = stage_of[value.producer];
    value.is_kept |=
        producer.kind == OperatorKind::Batch || producer.kind == OperatorKind::External;
    if (!value.is_kept) {
      continue;
    }
    if (producer.node->schema->is_view) {
      plan.values[producer.inputs[0]].is_kept = true;
      plan.values[producer.inputs[0]].is_visible |= value.is_visible;
    }
    if (stage != kNoStage) {
      plan.stages[stage].exports.push_back(number);
    }
    if (!is_output[number]) {
      plan.stages[std::max(stage, last_stage[number])].expired.push_back(number);
    }
  }
}

/// For each value, how many inputs read its elements.
std::vector<int> count_reads(const Plan& plan) {
  std::vector<int> reads(plan.values.size());
  for (const Plan::Step& step : plan.steps) {
    for (int index = 0; index < std::ssize(step.inputs); ++index) {
      reads[step.inputs[index]] += index == step.node->schema->unread_input ? 0 : 1;
    }
  }
  return reads;
}

void mark_deferrable_values(Plan& plan, const std::vector<int>& reads) {
  std::vector<int> chain(plan.values.size());
  for (size_t number = 0; number < plan.values.size(); ++number) {
    Plan::Value& value = plan.values[number];
    const Plan::Step& producer = plan.steps[value.producer];
    int before = 0;
    for (const int input : producer.inputs) {
      before = std::max(before, chain[input]);
    }
    value.is_deferrable = !value.is_kept && reads[number] <= 1 && !producer.node->preserve &&
                          before < kLongestDeferredChain;
    value.is_read = reads[number] > 0;
    chain[number] = value.is_deferrable ? before + 1 : 0;
  }
}

/// Finds the host values that serve only to be uploaded.
void mark_uploaded_values(Plan& plan, const std::vector<int>& stage_of,
                          const std::vector<int>& reads) {
  for (size_t number = 0; number < plan.steps.size(); ++number) {
    const Plan::Step& step = plan.steps[number];
    if (step.kind != OperatorKind::Upload) {
      continue;
    }
    Plan::Value& value = plan.values[step.inputs[0]];
    if (reads[step.inputs[0]] == 1 && !value.is_visible) {
      value.upload_stage = stage_of[number];
      value.is_borrowed = plan.steps[value.producer].node->schema->is_constant;
    }
  }
}

/// A GPU stage lets go of each of its own values after its last use, so that a long chain of
/// operators needs the memory of two or three.
void mark_last_uses(const Plan& plan, Plan::Stage& stage) {
  std::vector<bool> is_needed_later(plan.values.size());
  stage.expired_after.resize(stage.runs.size());
  for (size_t index = stage.runs.size(); index-- > 0;) {
    const Plan::Step& step = plan.steps[stage.runs[index]];
    std::vector<int> touched = step.inputs;
    for (int output = 0; output < step.node->output_count; ++output) {
      touched.push_back(step.first_output + output);
    }
    for (const int value : touched) {
      if (!plan.values[value].is_kept && !is_needed_later[value]) {
        stage.expired_after[index].push_back(value);
      }
      is_needed_later[value] = true;
    }
  }
}

}  // namespace

void form_stages(Plan& plan) {
  const std::vector<int> stage_of = assign_stages(plan);
  mark_kept_values(plan, stage_of);
  const std::vector<int> reads = count_reads(plan);
  mark_deferrable_values(plan, reads);
  mark_uploaded_values(plan, stage_of, reads);
  fuse_steps(plan);
  for (Plan::Stage& stage : plan.stages) {
    if (stage.kind == Kind::Gpu) {
      mark_last_uses(plan, stage);
    }
  }
}

}  // namespace stoker
