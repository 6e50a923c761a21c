#pragma once

#include <cstdint>
#include <vector>

#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// Remembers who used each byte of shared memory and when, to find races and reads of bytes that
/// were never written. Time advances at every barrier, of a block or of a warp.
class SharedShadow {
 public:
  SharedShadow(const Program& program, uint64_t bytes, uint32_t warps);

  void begin_block();
  void pass_block_barrier();
  /// Orders all that these lanes have done before all that they do next.
  void pass_warp_barrier(uint32_t warp, LaneMask lanes);

  /// Records aligned accesses within bounds. Throws a `LaneFault` if one is wrong.
  void record(const Instruction& instruction, uint32_t first_thread,
              const PerLane<uint64_t>& addresses, LaneMask lanes);

 private:
  using Time = uint64_t;

  struct Use {
    Time time = 0;
    const Instruction* instruction = nullptr;
    uint32_t thread = 0;
  };

  /// Uses since the last block barrier that do not race with each other: reads, or atomics.
  struct Crowd {
    /// The oldest that no later one is ordered after.
    Use first;
    /// The lanes of its warp that are among them.
    LaneMask lanes = 0;
    /// A thread of another warp that is among them, or else any of that warp.
    uint32_t stranger = 0;
  };

  /// The history of as many bytes as the kernel's smallest access has.
  struct Cell {
    Use write;
    Crowd reads;
    Crowd atomics;
  };

  /// Whether what `other` did at `time` is ordered before what `thread` does now.
  bool precedes(uint32_t other, Time time, uint32_t thread) const;
  void join(Crowd& crowd, const Use& use) const;
  void check_order(const Crowd& crowd, const Use& use, uint64_t address) const;
  [[noreturn]] void fail_race(const Use& use, const Use& earlier, uint64_t address) const;

  const Program& program_;
  int granule_shift_;
  std::vector<Cell> cells_;
  /// For each thread and each lane of its warp: what that lane did before this time is ordered.
  std::vector<PerLane<Time>> horizons_;
  Time now_ = 0;
  Time block_start_ = 0;
  Time last_block_barrier_ = 0;
};

}  // namespace stoker::emulator::ptx
