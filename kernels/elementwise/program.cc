#include <stoker/kernels/elementwise/program.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

using Step = Expression::Step;
using Value = Expression::Value;

/// The machine extends integers to its word, so these conversions change no bit.
bool keeps_every_value(DType from, DType to) {
  if (is_floating(from) || !is_integer(to)) {
    return false;
  }
  return from == DType::Bool ||
         (size_of(to) > size_of(from) && (is_unsigned_integer(from) || !is_unsigned_integer(to)));
}

bool commutes(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  // Of two zeros, which is the minimum or maximum depends on their order.
  const bool is_extreme = opcode == Opcode::Minimum || opcode == Opcode::Maximum;
  return instruction.first == instruction.last &&
         (opcode == Opcode::Add || opcode == Opcode::Multiply || opcode == Opcode::Equal ||
          is_bitwise(opcode) || (is_extreme && is_integer(instruction.first)));
}

class Compiler {
 public:
  Compiler(std::span<const Step> steps, const std::vector<bool>& is_scalar)
      : steps_(steps), nodes_(steps.size()) {
    int operands = 0;
    for (Value value = 0; value < std::ssize(steps); ++value) {
      Node& node = nodes_[value];
      node.same_as = value;
      if (steps[value].opcode == Opcode::Operand) {
        node.operand = operands++;
        node.stored = steps[value].dtype;
        node.is_scalar = is_scalar[node.operand];
      } else {
        classify(value);
      }
    }
  }

  Program finish() {
    const Value result = nodes_.back().same_as;
    note_type(steps_.back().dtype);
    count_use(result);
    compute(result);
    program_.slots = static_cast<int>(is_taken_.size());
    return std::move(program_);
  }

 private:
  static constexpr int kComputed = -1;

  /// What is known of one step.
  struct Node {
    /// An earlier step with the same bits, or else this one.
    Value same_as = 0;
    int operand = kComputed;
    DType stored = DType::Bool;
    /// Whether it is one number that has yet to be converted.
    bool is_scalar = false;
    /// The longest chain of instructions that it depends on.
    int depth = 0;
    int uses_left = 0;
    int16_t slot = Instruction::kNoSlot;
  };

  Value argument(Value value, int position) const {
    return nodes_[steps_[value].arguments[position]].same_as;
  }

  void classify(Value value) {
    const Step& step = steps_[value];
    Node& node = nodes_[value];
    const Node& first = nodes_[argument(value, 0)];
    const bool converts = step.opcode == Opcode::Convert;
    if (converts && keeps_every_value(steps_[step.arguments[0]].dtype, step.dtype)) {
      node.same_as = first.same_as;
    } else if (converts && first.is_scalar) {
      node.operand = first.operand;
      node.stored = first.stored;
    } else {
      node.depth = 1 + std::max(first.depth, nodes_[argument(value, step.num_arguments - 1)].depth);
    }
  }

  void count_use(Value value) {
    if (nodes_[value].operand == kComputed && nodes_[value].uses_left++ == 0) {
      for (int position = 0; position < steps_[value].num_arguments; ++position) {
        count_use(argument(value, position));
      }
    }
  }

  bool can_fetch(Value value) const {
    return nodes_[value].operand != kComputed || nodes_[value].slot != Instruction::kNoSlot;
  }

  /// Leaves `value` in the accumulator, which counts as one use of it.
  void compute(Value value) {
    const Step& step = steps_[value];
    if (can_fetch(value)) {
      Instruction load{Opcode::Operand, step.dtype, step.dtype, step.dtype};
      fetch(value, load);
      append(load);
      return;
    }
    Instruction instruction{step.opcode, steps_[step.arguments[0]].dtype,
                            steps_[step.arguments[step.num_arguments - 1]].dtype, step.dtype};
    if (step.num_arguments == 1) {
      compute(argument(value, 0));
    } else {
      prepare_pair(argument(value, 0), argument(value, 1), instruction);
    }
    append(instruction);
    if (--nodes_[value].uses_left > 0) {
      save(value);
    }
  }

  /// Puts one argument in the accumulator, and has `instruction` fetch the other.
  void prepare_pair(Value first, Value last, Instruction& instruction) {
    // Starting with the deeper one keeps few values waiting in slots.
    if (nodes_[first].depth > nodes_[last].depth && !can_fetch(last)) {
      make_fetchable(first);
    }
    if (can_fetch(first) && !can_fetch(last) && commutes(instruction)) {
      std::swap(first, last);
    }
    make_fetchable(last);
    compute(first);
    fetch(last, instruction);
  }

  void make_fetchable(Value value) {
    if (!can_fetch(value)) {
      ++nodes_[value].uses_left;  // So that it is saved.
      compute(value);
    }
  }

  void fetch(Value value, Instruction& instruction) {
    Node& node = nodes_[value];
    if (node.operand != kComputed) {
      instruction.source = Instruction::Source::Operand;
      instruction.stored = node.stored;
      instruction.stored_bytes = static_cast<uint8_t>(size_of(node.stored));
      instruction.fetched = steps_[value].dtype;
      instruction.index = node.operand;
      return;
    }
    instruction.source = Instruction::Source::Slot;
    instruction.index = node.slot;
    is_taken_[node.slot] = --node.uses_left > 0;
  }

  void save(Value value) {
    const auto slot = std::find(is_taken_.begin(), is_taken_.end(), false) - is_taken_.begin();
    is_taken_.resize(std::max<size_t>(is_taken_.size(), slot + 1));
    is_taken_[slot] = true;
    nodes_[value].slot = program_.instructions.back().save_to = static_cast<int16_t>(slot);
  }

  void append(const Instruction& instruction) {
    note_type(instruction.first);
    note_type(instruction.result);
    program_.is_light &= is_simple(instruction);
    program_.may_fault |= may_divide_by_zero(instruction);
    program_.instructions.push_back(instruction);
  }

  void note_type(DType dtype) { program_.is_light &= size_of(dtype) <= 4; }

  std::span<const Step> steps_;
  std::vector<Node> nodes_;
  std::vector<bool> is_taken_;  // For each slot.
  Program program_;
};

}  // namespace

Program compile(const Expression& expression, const std::vector<bool>& is_scalar) {
  return Compiler(expression.steps(), is_scalar).finish();
}

}  // namespace stoker::kernels
