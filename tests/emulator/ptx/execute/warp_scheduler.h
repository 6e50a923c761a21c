#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// Lanes that are at the same basic block.
struct Path {
  uint32_t block = 0;
  LaneMask lanes = 0;
};

/// Runs one warp, and follows its lanes as they diverge and meet again.
class WarpScheduler {
 public:
  explicit WarpScheduler(const Program& program) : program_(program) {}

  Warp& warp() { return warp_; }

  /// Puts these lanes at the start of the kernel.
  void start(LaneMask lanes);

  /// Runs until each lane has exited or is at a block barrier. Adds to the block's count of
  /// `instructions`. Throws a `LaneFault`, also if the lanes deadlock or that count is excessive.
  void run(uint64_t& instructions);

  /// The lanes that wait at the end of each block. After `run`, those are block barriers.
  std::span<const Path> waiting() const { return waiting_; }
  void pass_block_barrier();

  /// The lanes that have not exited.
  LaneMask alive() const { return alive_; }
  /// The instruction that ran last, or that threw.
  Origin origin() const { return origin_; }

 private:
  void run_instructions(const BasicBlock& block, LaneMask lanes);
  void leave(Path path);
  void jump_by_table(const BasicBlock& block, LaneMask lanes);
  /// Lets lanes go on whose members have all arrived. Returns whether there were any.
  bool release_gathered_lanes();
  /// The lanes of `path` whose members are all `present`, or have exited.
  LaneMask gathered_lanes(Path path, LaneMask present);
  void order_lanes(Path path);
  void check_for_deadlock();

  const Program& program_;
  Warp warp_;
  LaneMask alive_ = 0;
  /// Both are sorted by block, the earliest last.
  std::vector<Path> ready_;
  std::vector<Path> waiting_;
  Origin origin_;
};

}  // namespace stoker::emulator::ptx
