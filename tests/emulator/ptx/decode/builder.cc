#include "emulator/ptx/decode/builder.h"

#include <algorithm>

namespace stoker::emulator::ptx {

Builder::Builder(Program& program) : program_(program) {
  block_ = new_block();
  carry_ = new_register(false);
}

Value Builder::new_register(bool is_wide) {
  const Operand row{.offset = program_.register_bytes};
  program_.register_bytes += kLanes * (is_wide ? 8 : 4);
  return {is_wide ? Value::Kind::Wide : Value::Kind::Narrow, row};
}

Value Builder::temporary(bool is_wide) {
  Temporaries& pool = temporaries_[is_wide];
  if (pool.used == pool.rows.size()) {
    pool.rows.push_back(new_register(is_wide));
  }
  return pool.rows[pool.used++];
}

Value Builder::preset(Preset::Kind kind, uint32_t index) {
  const bool is_wide = kind == Preset::Kind::VariableAddress;
  for (const Preset& known : program_.presets) {
    if (known.kind == kind && known.index == index) {
      return {is_wide ? Value::Kind::Wide : Value::Kind::Narrow, known.row};
    }
  }
  const Value value = new_register(is_wide);
  program_.presets.push_back({kind, index, value.row});
  return value;
}

Value Builder::constant(const PerLane<uint32_t>& words) {
  return {Value::Kind::Narrow, add_constant(words.data(), sizeof(words))};
}

Operand Builder::broadcast(uint64_t bits, bool is_wide) {
  const auto [entry, is_new] = broadcasts_.try_emplace({bits, is_wide});
  if (is_new) {
    visit_bits<4>(is_wide ? 8 : 4, [&, &row = entry->second]<class T>(T) {
      PerLane<T> words;
      words.fill(static_cast<T>(bits));
      row = add_constant(words.data(), sizeof(words));
    });
  }
  return entry->second;
}

Operand Builder::add_constant(const void* words, size_t size) {
  std::vector<std::byte>& constants = program_.constants;
  const Operand row{.is_constant = 1, .offset = static_cast<uint32_t>(constants.size())};
  const auto* bytes = static_cast<const std::byte*>(words);
  constants.insert(constants.end(), bytes, bytes + size);
  return row;
}

void Builder::begin_instruction(Origin origin) {
  origin_ = origin;
  ++program_.blocks[block_].ptx_instructions;
  for (Temporaries& pool : temporaries_) {
    pool.used = 0;
  }
}

void Builder::add(Instruction instruction) {
  instruction.origin = origin_;
  program_.instructions.push_back(instruction);
  const Access& access = instruction.access;
  if (access.size != 0 && (access.space == Space::Shared || access.space == Space::Generic)) {
    program_.shared_granule = std::min<uint32_t>(program_.shared_granule, access.size);
  }
}

uint32_t Builder::new_block() {
  program_.blocks.emplace_back();
  return program_.blocks.size() - 1;
}

void Builder::begin_block(uint32_t block) {
  switch_block(BasicBlock::Ending::Jump, {}, {block}, block);
}

void Builder::end_block(BasicBlock::Ending ending, Operand operand, std::vector<uint32_t> targets) {
  switch_block(ending, operand, std::move(targets), new_block());
}

void Builder::wait(BasicBlock::Ending ending, Operand operand) {
  const uint32_t next = new_block();
  switch_block(ending, operand, {next}, next);
}

void Builder::switch_block(BasicBlock::Ending ending, Operand operand,
                           std::vector<uint32_t> targets, uint32_t next) {
  BasicBlock& block = program_.blocks[block_];
  block.end = program_.instructions.size();
  block.ending = ending;
  block.operand = operand;
  block.origin = origin_;
  block.targets = std::move(targets);
  program_.blocks[next].begin = block.end;
  block_ = next;
}

}  // namespace stoker::emulator::ptx
