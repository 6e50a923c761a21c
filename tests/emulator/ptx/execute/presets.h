#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

using Index3 = std::array<uint32_t, 3>;

/// The position of the `index`th element of `shape`, where x varies fastest.
Index3 unflatten(uint64_t index, const Index3& shape);

/// The values of special registers and the addresses of variables, in one launch.
class Presets {
 public:
  /// Gets the kernel's variables from `memory`.
  Presets(const Program& program, const LaunchShape& shape, uint32_t warps,
          uint64_t dynamic_shared_address, GlobalMemory& memory);

  /// Fills in the rows that the kernel uses.
  void apply(const Warp& warp, const Index3& block) const;

 private:
  const Program& program_;
  LaunchShape shape_;
  uint64_t dynamic_shared_address_;
  std::array<std::vector<uint32_t>, 3> thread_indices_;
  std::vector<uint64_t> variable_addresses_;
};

}  // namespace stoker::emulator::ptx
