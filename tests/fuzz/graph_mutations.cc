#include "fuzz/graph_mutations.h"

#include <stoker/operators/builtin.h>

#include "fuzz/argument_values.h"

namespace stoker::testing {
namespace {

format::Argument& argument_named(format::Node& node, const std::string& name) {
  for (format::Argument& argument : *node.mutable_arguments()) {
    if (argument.name() == name) {
      return argument;
    }
  }
  node.add_arguments()->set_name(name);
  return *node.mutable_arguments()->rbegin();
}

/// One change of one node.
class GraphMutation {
 public:
  GraphMutation(format::Pipeline& pipeline, int target, Dice& dice)
      : pipeline_(pipeline), target_(target), dice_(dice) {}

  /// Returns the node's number, which rises if others are put before it.
  int apply() {
    const int choice = dice_.below(32);
    if (choice < 16) {
      set_argument();
    } else if (choice < 21) {
      change_argument();
    } else if (choice < 28) {
      replace_input();
    } else if (choice < 29) {
      change_input_count();
    } else if (choice < 30) {
      node().set_operator_name(dice_.pick(default_registry().names()));
    } else if (choice < 31) {
      rewire();
    } else {
      change_options();
    }
    return target_;
  }

 private:
  format::Node& node() { return *pipeline_.mutable_nodes(target_); }

  /// Gives `changed` an argument of its operator, if it has any. Returns that argument.
  const ArgumentSchema* give_argument(format::Node& changed) {
    const auto& arguments = default_registry().find(changed.operator_name()).arguments;
    const ArgumentSchema* declared =
        arguments.empty() ? nullptr : &arguments[dice_.below(std::ssize(arguments))];
    // A blocking input rightly waits for ever.
    if (declared == nullptr || declared->name == "blocking") {
      return nullptr;
    }
    set_awkward_value(argument_named(changed, declared->name), *declared, dice_);
    return declared;
  }

  void set_argument() {
    const ArgumentSchema* declared = give_argument(node());
    if (declared != nullptr && declared->bind != nullptr && dice_.one_in(3)) {
      const format::Argument constant = argument_named(node(), declared->name);
      const format::Output source = constant.has_numbers() && !dice_.one_in(4)
                                        ? insert_constant(constant.numbers())
                                        : earlier_output();
      *argument_named(node(), declared->name).mutable_per_sample() = source;
    }
  }

  void change_argument() {
    auto& arguments = *node().mutable_arguments();
    if (arguments.empty()) {
      return set_argument();
    }
    const int index = dice_.below(arguments.size());
    if (dice_.one_in(4)) {
      arguments.DeleteSubrange(index, 1);
    } else {
      nudge_value(arguments[index], dice_);
    }
  }

  void replace_input() {
    if (node().inputs().empty()) {
      return set_argument();
    }
    const int index = dice_.below(node().inputs_size());
    const format::Output source = other_than(node().inputs(index));
    *node().mutable_inputs(index) = source;
  }

  void change_input_count() {
    if (!node().inputs().empty() && dice_.one_in(2)) {
      node().mutable_inputs()->RemoveLast();
    } else {
      const format::Output source = other_than(earlier_output());
      *node().add_inputs() = source;
    }
  }

  void rewire() {
    const format::Output source = earlier_output();
    if (dice_.one_in(2)) {
      *pipeline_.add_outputs() = source;
    } else {
      *argument_named(node(), "_when").mutable_per_sample() = source;
    }
    node().set_draw_index(dice_.pick({0U, 1U, ~0U}));
  }

  void change_options() {
    pipeline_.set_batch_size(dice_.pick({-1, 0, 1, 5, 6, 64, INT32_MAX}));
    pipeline_.set_num_threads(dice_.pick({-1, 1, 2, 3, INT32_MAX}));
    pipeline_.set_prefetch_queue_depth(dice_.pick({0, 1, 2, 3, INT32_MAX}));
    pipeline_.set_on_error(dice_.below(4));
  }

  format::Output earlier_output() {
    format::Output output;
    output.set_node(dice_.below(std::max(target_, 1)));
    output.set_index(dice_.one_in(8) ? 1 : 0);
    return output;
  }

  /// Another value, or `input` with another dtype, shape or layout.
  format::Output other_than(const format::Output& input) {
    if (dice_.one_in(3)) {
      return dice_.one_in(3) ? earlier_output() : insert_constant(awkward_tensor(dice_));
    }
    format::Node change;
    *change.add_inputs() = input;
    if (dice_.one_in(2)) {
      change.set_operator_name("cast");
      argument_named(change, "dtype").set_text(std::string(dice_.pick(enum_names(DType{})).name));
    } else {
      change.set_operator_name(
          dice_.pick({"reshape", "expand_dims", "transpose", "reductions.sum"}));
      give_argument(change);
    }
    return insert(change);
  }

  format::Output insert_constant(const format::Tensor& value) {
    format::Node constant;
    constant.set_operator_name("constant");
    *argument_named(constant, "value").mutable_numbers() = value;
    if (value.shape_size() >= 2 && dice_.one_in(2)) {
      const char* const layouts[] = {"ft", dice_.pick({"HWC", "CHW"}),
                                     dice_.pick({"FHWC", "DHWC"})};
      argument_named(constant, "layout").set_text(layouts[value.shape_size() - 2]);
    }
    return insert(constant);
  }

  /// Puts `added` just before the node.
  format::Output insert(const format::Node& added) {
    const auto renumber = [&](format::Output& output) {
      output.set_node(output.node() + (std::cmp_less(output.node(), target_) ? 0 : 1));
    };
    auto& nodes = *pipeline_.mutable_nodes();
    for (format::Node& other : nodes) {
      std::ranges::for_each(*other.mutable_inputs(), renumber);
      for (format::Argument& argument : *other.mutable_arguments()) {
        if (argument.has_per_sample()) {
          renumber(*argument.mutable_per_sample());
        }
      }
    }
    std::ranges::for_each(*pipeline_.mutable_outputs(), renumber);
    *nodes.Add() = added;
    std::rotate(nodes.pointer_begin() + target_, nodes.pointer_end() - 1, nodes.pointer_end());
    format::Output output;
    output.set_node(target_++);
    return output;
  }

  format::Pipeline& pipeline_;
  int target_;
  Dice& dice_;
};

}  // namespace

void mutate_graph(format::Pipeline& pipeline, Dice& dice) {
  int target = dice.one_in(8) ? dice.below(pipeline.nodes_size())
                              : static_cast<int>(pipeline.outputs(0).node());
  for (int changes = dice.pick({1, 1, 1, 2, 2, 3}); changes > 0; --changes) {
    target = GraphMutation(pipeline, target, dice).apply();
  }
}

}  // namespace stoker::testing
