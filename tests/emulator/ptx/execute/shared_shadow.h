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

  /// The history of as many bytes as the kernel's smallest access has.
  struct Cell {
    Use write;
    /// The oldest read since the last block barrier that no later read is ordered after.
    Use read;
    /// The lanes of that read's warp that have read too.
    LaneMask readers = 0;
    /// A thread of another warp that has read too, or else `read.thread`.
    uint32_t other_reader = 0;
  };

  /// Whether what `other` did at `time` is ordered before what `thread` does now.
  bool precedes(uint32_t other, Time time, uint32_t thread) const;
  void record_read(Cell& cell, const Use& use) const;
  void check_readers(const Cell& cell, const Use& use, uint64_t address) const;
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
