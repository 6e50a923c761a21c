#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "emulator/ptx/layout.h"
#include "emulator/ptx/module.h"
#include "emulator/ptx/source_lines.h"
#include "emulator/ptx/warp.h"

// A kernel after decoding: calls are inlined, names are resolved, and guards have become branches.

namespace stoker::emulator::ptx {

/// How an instruction uses memory.
struct Access {
  enum class Kind : uint8_t { Read, Write, Atomic };

  Kind kind = Kind::Read;
  Space space = Space::Generic;
  /// In bytes, of all elements together.
  uint8_t size = 0;
  bool has_wide_address = true;
  bool is_floating_point = false;
  int64_t offset = 0;
};

struct Instruction;
using Handler = void (*)(Warp&, const Instruction&, LaneMask);

/// One step. A PTX instruction may take several.
struct Instruction {
  Handler run = nullptr;
  /// The result comes first, or the address if there is one.
  std::array<Operand, 6> operands{};
  Origin origin;
  Access access;
};

/// Instructions that run one after the other, and what happens then.
struct BasicBlock {
  enum class Ending : uint8_t {
    Jump,
    /// To the second target where `operand` is true, and else to the first.
    Branch,
    /// To the target whose index is `operand`.
    Table,
    Exit,
    /// Waits for the lanes that `operand` names, which the next instruction involves.
    Gather,
    /// The same, and orders their accesses to shared memory.
    WarpBarrier,
    BlockBarrier,
  };

  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t ptx_instructions = 0;
  Ending ending = Ending::Exit;
  Operand operand;
  Origin origin;
  std::vector<uint32_t> targets;
};

/// A row that is filled in before a warp starts.
struct Preset {
  enum class Kind : uint8_t {
    // `index` is the axis.
    ThreadIndex,
    BlockShape,
    BlockIndex,
    GridShape,
    WarpIndex,
    DynamicSharedSize,
    DynamicSharedAddress,
    /// The 64-bit address of the variable with that `index`.
    VariableAddress,
  };

  Kind kind = Kind::ThreadIndex;
  uint32_t index = 0;
  Operand row;
};

/// A variable in global or constant memory.
struct Variable {
  /// Says to add the address of an earlier variable to eight of the initial bytes.
  struct Pointer {
    uint64_t offset = 0;
    uint32_t variable = 0;
  };

  std::string name;
  uint64_t size = 0;
  std::vector<std::byte> initial;
  std::vector<Pointer> pointers;
};

struct Program {
  /// Demangled.
  std::string name;
  std::vector<Instruction> instructions;
  /// Starts at the first. Where lanes have diverged, those at the earliest block go on.
  std::vector<BasicBlock> blocks;

  uint32_t register_bytes = 0;
  std::vector<std::byte> constants;
  std::vector<Preset> presets;
  std::vector<Variable> variables;

  std::vector<Kernel::Parameter> parameters;
  Layout local;
  Layout shared;
  uint64_t static_shared_bytes = 0;
  /// The size of the smallest access that may go to shared memory.
  uint32_t shared_granule = 16;

  SourceLines sources;
};

}  // namespace stoker::emulator::ptx
