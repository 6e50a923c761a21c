#include <stoker/pipeline/executor/fusion.h>

#include <algorithm>

namespace stoker {
namespace {

bool is_fusable(const Plan::Step& step) {
  return step.kind == OperatorKind::Sample && step.op->is_fusable() &&
         step.node->output_count == 1 && std::ssize(step.inputs) == step.node->positional_inputs;
}

/// For each step that ends a group, the group's steps in order. For the other steps, nothing.
std::vector<std::vector<int>> form_groups(const Plan& plan) {
  constexpr int kUnread = -1;
  constexpr int kSeveral = -2;
  std::vector<int> reading_group(plan.values.size(), kUnread);
  std::vector<std::vector<int>> groups(plan.steps.size());
  for (int number = static_cast<int>(plan.steps.size()) - 1; number >= 0; --number) {
    const Plan::Step& step = plan.steps[number];
    const int readers = reading_group[step.first_output];
    // A value that is not kept has all of its readers in its own stage.
    const bool joins =
        readers >= 0 && !plan.values[step.first_output].is_kept && is_fusable(step) &&
        is_fusable(plan.steps[readers]) && step.node->schema == plan.steps[readers].node->schema &&
        step.branch == plan.steps[readers].branch && std::ssize(groups[readers]) < kMaxFusedCalls;
    const int group = joins ? readers : number;
    groups[group].insert(groups[group].begin(), number);
    for (const int input : step.inputs) {
      int& known = reading_group[input];
      known = known == kUnread || known == group ? group : kSeveral;
    }
  }
  return groups;
}

int position_in(const std::vector<int>& list, int item) {
  return static_cast<int>(std::ranges::find(list, item) - list.begin());
}

/// Lists what the group reads from outside, depth first, so that its output inherits the same
/// source as it would unfused.
void collect_inputs(const Plan& plan, int number, Plan::Step& fused, std::vector<int>& seen) {
  for (const int input : plan.steps[number].inputs) {
    if (std::ranges::count(seen, input) > 0) {
      continue;
    }
    seen.push_back(input);
    const int producer = plan.values[input].producer;
    if (std::ranges::count(fused.parts, producer) > 0) {
      collect_inputs(plan, producer, fused, seen);
    } else {
      fused.inputs.push_back(input);
    }
  }
}

Plan::Step fuse(const Plan& plan, const std::vector<int>& group) {
  const Plan::Step& last = plan.steps[group.back()];
  Plan::Step fused{.node = last.node,
                   .kind = last.kind,
                   .first_output = last.first_output,
                   .branch = last.branch,
                   .parts = group};
  std::vector<int> seen;
  collect_inputs(plan, group.back(), fused, seen);

  std::vector<int> numbering = fused.inputs;
  for (const int number : group) {
    const Plan::Step& part = plan.steps[number];
    FusedCall call{part.op->fields()};
    for (const int input : part.inputs) {
      call.inputs.push_back(position_in(numbering, input));
    }
    fused.calls.push_back(std::move(call));
    numbering.push_back(part.first_output);
  }
  return fused;
}

}  // namespace

void fuse_steps(Plan& plan) {
  const std::vector<std::vector<int>> groups = form_groups(plan);
  for (Plan::Stage& stage : plan.stages) {
    for (const int number : stage.steps) {
      if (groups[number].size() == 1) {
        stage.runs.push_back(number);
      } else if (!groups[number].empty()) {
        stage.runs.push_back(static_cast<int>(plan.steps.size()));
        plan.steps.push_back(fuse(plan, groups[number]));
      }
    }
  }
}

}  // namespace stoker
