#pragma once

#include <stoker/pipeline/graph.h>
#include <stoker/pipeline/node.h>

namespace stoker {

/// A graph made ready to run: operators prepared, values numbered, nodes grouped into stages.
struct Plan {
  static constexpr int kNoBranch = -1;

  struct Step {
    std::shared_ptr<const Node> node;
    std::unique_ptr<Operator> op;
    OperatorKind kind;
    /// Value numbers. The outputs are consecutive.
    std::vector<int> inputs;
    int first_output = 0;
    /// With the operator's name, it keys the random numbers.
    int64_t draw_index = 0;
    /// Its place in `readers`, if it is one.
    int reader = -1;
    /// The branch of a conditional that it is in.
    int branch = kNoBranch;
    /// For an "_if": the first of the two branches that it decides between.
    int first_decided = kNoBranch;
    /// A fused step has no `op`. It stands for the steps `parts`, which make these calls.
    std::vector<int> parts;
    std::vector<FusedCall> calls;
  };

  struct Value {
    int producer = 0;
    /// Empty when it depends on fed data.
    std::optional<TensorSpec> spec;
    /// It outlives its stage, so it goes into a `TensorList` instead of a scratchpad.
    bool is_kept = false;
    /// Nothing but one operator in the same stage reads it, so it can wait to be asked for.
    bool is_deferrable = false;
    /// An operator takes its elements, and not just its shape.
    bool is_read = false;
    /// The user gets its memory, as an output or through a view.
    bool is_visible = false;
    /// The stage that uploads it, if nothing else reads it. Then it is made in pinned memory, and
    /// if it is fed from the GPU it stays there.
    int upload_stage = -1;
    /// An uploaded constant, whose samples all refer to the operator's own memory.
    bool is_borrowed = false;
  };

  struct Stage {
    enum class Kind {
      Samples,   ///< Per-sample operators, which one thread runs for a sample in one go.
      Batch,     ///< One batch operator.
      External,  ///< One external operator.
      Gpu,       ///< One upload, operators on the GPU, and downloads.
    };

    Kind kind = Kind::Samples;
    /// One step for each node, from which specs are inferred.
    std::vector<int> steps;
    /// The steps that run: those above, with fused ones in the place of their parts.
    std::vector<int> runs;
    /// Values that come from before the stage, that it keeps, and that nothing needs after it.
    std::vector<int> imports;
    std::vector<int> exports;
    std::vector<int> expired;
    /// For a GPU stage: its uploading steps, and the values that each of `runs` is the last to use.
    std::vector<int> uploads;
    std::vector<std::vector<int>> expired_after;
  };

  /// Prepares the operators, and reports every mistake that can be known before data flows.
  explicit Plan(const Graph& graph);

  size_t number_of(const Step& step) const { return &step - steps.data(); }

  std::vector<Step> steps;
  std::vector<Value> values;
  std::vector<Stage> stages;
  /// Step numbers. Feeds are in no stage.
  std::vector<int> readers;
  std::vector<int> feeds;
  /// For each branch, the step that decides it.
  std::vector<int> deciders;
  /// Value numbers.
  std::vector<int> outputs;
};

}  // namespace stoker
