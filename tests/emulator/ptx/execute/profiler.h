#pragma once

#include <cstdint>
#include <vector>

#include "emulator/counters.h"
#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// Fills in a `LaunchProfile`. An atomic counts as a write. Constant memory is not counted.
class Profiler {
 public:
  Profiler(LaunchProfile& profile, uint32_t threads_per_block);

  /// One instruction of one warp, on global memory.
  void record_traffic(const Access& access, const PerLane<uint64_t>& addresses, LaneMask lanes);
  void record_floating_point_atomics(LaneMask lanes);
  void end_block(uint64_t instructions);

 private:
  LaunchProfile& profile_;
  /// What the current block has read and written, with repeats.
  std::vector<uint64_t> read_sectors_;
  std::vector<uint64_t> written_sectors_;
};

}  // namespace stoker::emulator::ptx
