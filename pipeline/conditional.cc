#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/schema.h>

#include <algorithm>

namespace stoker {
namespace {

using Branch = std::optional<DataNode>;

struct If {
  static void describe(Schema<If>& schema) {
    schema.doc("Decides which branch of a conditional each sample takes.")
        .input("condition", "One number, which holds unless it is zero.")
        .on_host()
        .output("then", "Whether it holds.")
        .output("otherwise", "Whether it does not.");
  }

  static std::vector<TensorSpec> infer(const TensorSpec& in) {
    check(in.shape);
    return {{DType::Bool}, {DType::Bool}};
  }

  static void run(Sample& sample) {
    check(sample.input_shape(0));
    const bool holds = sample.input(0).get<double>(0) != 0;
    sample.output(0, {}).set(0, holds);
    sample.output(1, {}).set(0, !holds);
  }

 private:
  static void check(const Shape& shape) {
    const auto may_be_one = [](int64_t extent) { return extent == 1 || extent == kUnknownExtent; };
    require(std::ranges::all_of(shape, may_be_one),
            "a condition must be one number for each sample, but this has the shape ", shape,
            "; reduce it first, as with fn.reductions.max");
  }
};

struct Merge {
  static void describe(Schema<Merge>& schema) {
    schema.doc("Gives each sample the value of the branch that it took.")
        .gpu()
        .input("then", "The value where the condition holds.")
        .input("otherwise", "The value where it does not.")
        .input("holds", "The first output of the conditional's `_if`.")
        .on_host();
  }

  static TensorSpec infer(const InputSpecs& inputs) {
    TensorSpec merged = inputs[0];
    const TensorSpec& other = inputs[1];
    require(merged.dtype == other.dtype, "the branches give ", merged.dtype, " and ", other.dtype,
            ", but a batch has one dtype; cast one of them");
    require(merged.rank() == other.rank(), "the branches give ", merged.rank(), " and ",
            other.rank(), " axes, but a batch has one number of them; reshape one");
    if (merged.layout.empty()) {
      merged.layout = other.layout;
    }
    require(other.layout.empty() || merged.layout == other.layout, "the branches give the layouts ",
            merged.layout, " and ", other.layout, ", but a batch has one; transpose one of them");
    for (int axis = 0; axis < merged.rank(); ++axis) {
      if (merged.shape[axis] != other.shape[axis]) {
        merged.shape[axis] = kUnknownExtent;
      }
    }
    return merged;
  }

  static void run(Sample& sample) {
    const int taken = sample.input(2).get<bool>(0) ? 0 : 1;
    sample.forward_input(0, taken, sample.input_shape(taken));
  }
};

bool is_same_branch(const Branch& a, const Branch& b) {
  return a && b ? a->producer() == b->producer() && a->output() == b->output() : !a && !b;
}

/// Whether every sample that takes `inner` also takes `outer`.
bool is_within(const Branch& inner, const Branch& outer) {
  const Branch* branch = &inner;
  while (branch->has_value() && !is_same_branch(*branch, outer)) {
    branch = &(*branch)->producer()->guard;
  }
  return is_same_branch(*branch, outer);
}

void check_exists_in(const Branch& branch, const DataNode& data) {
  const Node& producer = *data.producer();
  if (const Branch& own = producer.guard; own && !is_within(branch, own)) {
    throw ArgumentError("the result of ", producer.label(),
                        " exists only for the samples that take a branch of the ",
                        own->producer()->label(),
                        "; to use it elsewhere, assign it to a variable that both branches set");
  }
}

}  // namespace

const OperatorSchema& if_schema() {
  static const auto* const schema = new OperatorSchema(Schema<If>::make("_if"));
  return *schema;
}

const OperatorSchema& merge_schema() {
  static const auto* const schema = new OperatorSchema(Schema<Merge>::make("_merge"));
  return *schema;
}

void check_branches(const Node& node) {
  require(!node.guard || is_if(*node.guard->producer()), "'", kGuardArgument, "' is no branch");
  if (!is_merge(node)) {
    for (const DataNode& input : node.inputs) {
      check_exists_in(node.guard, input);
    }
    return;
  }
  const DataNode& holds = node.inputs[2];
  require(is_if(*holds.producer()) && holds.output() == 0 &&
              is_same_branch(holds.producer()->guard, node.guard),
          "its last input is not the first output of an '_if' beside it");
  for (const int branch : {0, 1}) {
    check_exists_in(DataNode(holds.producer(), branch), node.inputs[branch]);
  }
}

void check_outside_branches(const DataNode& output) { check_exists_in(std::nullopt, output); }

}  // namespace stoker
