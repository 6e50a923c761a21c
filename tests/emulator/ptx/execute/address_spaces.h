#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "emulator/ptx/execute/global_space.h"
#include "emulator/ptx/execute/profiler.h"
#include "emulator/ptx/execute/shared_shadow.h"
#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// All the memory that one launch can address.
class AddressSpaces {
 public:
  /// `profiler` may be null.
  AddressSpaces(const Program& program, uint32_t warps, uint64_t dynamic_shared_bytes,
                std::span<const std::byte> arguments, GlobalMemory& memory, Profiler* profiler);

  /// Finds the bytes that each lane of a memory instruction addresses, and records the access.
  /// Returns true if all lanes read the same bytes: then only the first lane's place is set.
  /// Throws a `LaneFault` if the access is wrong in any way.
  bool locate(const Warp& warp, const Instruction& instruction, LaneMask lanes,
              PerLane<std::byte*>& places);

  GlobalSpace& global() { return global_; }
  SharedShadow& shared_shadow() { return shared_shadow_; }
  uint64_t dynamic_shared_address() const { return dynamic_shared_address_; }

 private:
  void locate_in(Space space, const Warp& warp, const Instruction& instruction,
                 const PerLane<uint64_t>& addresses, LaneMask lanes, PerLane<std::byte*>& places);

  const Program& program_;
  Profiler* profiler_;
  std::vector<std::byte> arguments_;
  GlobalSpace global_;
  Layout shared_layout_;
  uint64_t dynamic_shared_address_;
  std::vector<std::byte> shared_;
  SharedShadow shared_shadow_;
};

}  // namespace stoker::emulator::ptx
