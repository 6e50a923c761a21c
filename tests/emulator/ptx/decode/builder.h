#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "emulator/ptx/program.h"
#include "emulator/ptx/syntax/tree.h"

namespace stoker::emulator::ptx {

/// An operand while decoding: a row, or a number that has no width yet.
struct Value {
  enum class Kind : uint8_t { Literal, Narrow, Wide };

  Kind kind = Kind::Literal;
  Operand row;
  Literal literal;

  static Value of(uint64_t bits) { return {.literal = {.bits = bits}}; }
  bool is_wide() const { return kind == Kind::Wide; }
};

/// Appends rows, instructions and basic blocks to a program.
class Builder {
 public:
  explicit Builder(Program& program);

  Program& program() { return program_; }

  Value new_register(bool is_wide);
  /// A register that is free again when the next PTX instruction begins.
  Value temporary(bool is_wide);
  /// A predicate for the carry flag.
  Value carry() const { return carry_; }
  Value preset(Preset::Kind kind, uint32_t index = 0);
  Value constant(const PerLane<uint32_t>& words);
  /// A row that has `bits` in every lane.
  Operand broadcast(uint64_t bits, bool is_wide);

  /// Counts a PTX instruction, which is the origin of all that is added until the next.
  void begin_instruction(Origin origin);
  void add(Instruction instruction);

  /// A block that can be a target before it is begun.
  uint32_t new_block();
  /// Makes `block` the current one. The one before falls through to it.
  void begin_block(uint32_t block);
  /// Ends the current block. What is added before the next `begin_block` is never reached.
  void end_block(BasicBlock::Ending ending, Operand operand, std::vector<uint32_t> targets);
  /// Makes the lanes wait, and then go on with what is added next.
  void wait(BasicBlock::Ending ending, Operand operand = {});

 private:
  struct Temporaries {
    std::vector<Value> rows;
    size_t used = 0;
  };

  Operand add_constant(const void* words, size_t size);
  void switch_block(BasicBlock::Ending ending, Operand operand, std::vector<uint32_t> targets,
                    uint32_t next);

  Program& program_;
  Origin origin_;
  uint32_t block_ = 0;
  Value carry_;
  std::array<Temporaries, 2> temporaries_;
  std::map<std::pair<uint64_t, bool>, Operand> broadcasts_;
};

}  // namespace stoker::emulator::ptx
