#include "emulator/ptx/execute/shared_shadow.h"

#include <algorithm>
#include <bit>

#include "emulator/ptx/execute/global_space.h"

namespace stoker::emulator::ptx {
namespace {

int lane_of(uint32_t thread) { return static_cast<int>(thread % kLanes); }

bool share_a_warp(uint32_t a, uint32_t b) { return a / kLanes == b / kLanes; }

/// The thread at `lane` in the warp of `thread`.
uint32_t neighbor(uint32_t thread, int lane) { return thread - lane_of(thread) + lane; }

}  // namespace

SharedShadow::SharedShadow(const Program& program, uint64_t bytes, uint32_t warps)
    : program_(program),
      granule_shift_(std::countr_zero(program.shared_granule)),
      cells_(bytes >> granule_shift_),
      horizons_(cells_.empty() ? 0 : warps * kLanes) {}

void SharedShadow::begin_block() {
  pass_block_barrier();
  block_start_ = now_;
}

void SharedShadow::pass_block_barrier() { last_block_barrier_ = ++now_; }

void SharedShadow::pass_warp_barrier(uint32_t warp, LaneMask lanes) {
  if (horizons_.empty()) {
    return;
  }
  ++now_;
  PerLane<Time>* horizons = &horizons_[warp * kLanes];
  PerLane<Time> joint{};
  for_each_lane(lanes, [&](int lane) { joint[lane] = now_; });
  for_each_lane(~lanes, [&](int absent) {
    for_each_lane(
        lanes, [&](int lane) { joint[absent] = std::max(joint[absent], horizons[lane][absent]); });
  });
  for_each_lane(lanes, [&](int lane) { horizons[lane] = joint; });
}

inline bool SharedShadow::precedes(uint32_t other, Time time, uint32_t thread) const {
  return time < last_block_barrier_ || other == thread ||
         (share_a_warp(other, thread) && time < horizons_[thread][lane_of(other)]);
}

inline void SharedShadow::join(Crowd& crowd, const Use& use) const {
  const LaneMask own = lane_bit(lane_of(use.thread));
  if (crowd.first.time < last_block_barrier_) {
    crowd = {use, own, use.thread};
    return;
  }
  if (!share_a_warp(crowd.first.thread, use.thread)) {
    crowd.stranger = use.thread;
    return;
  }
  if (crowd.first.time != now_) {
    // What is ordered after this use is ordered after the uses that precede it.
    for_each_lane(crowd.lanes, [&](int lane) {
      if (precedes(neighbor(use.thread, lane), crowd.first.time, use.thread)) {
        crowd.lanes &= ~lane_bit(lane);
      }
    });
    if (crowd.lanes == 0) {
      crowd.first = use;
    }
  }
  crowd.lanes |= own;
}

inline void SharedShadow::check_order(const Crowd& crowd, const Use& use, uint64_t address) const {
  if (crowd.first.time < last_block_barrier_) {
    return;
  }
  const auto check = [&](uint32_t other) {
    if (!precedes(other, crowd.first.time, use.thread)) {
      fail_race(use, {crowd.first.time, crowd.first.instruction, other}, address);
    }
  };
  for_each_lane(crowd.lanes, [&](int lane) { check(neighbor(crowd.first.thread, lane)); });
  if (!share_a_warp(crowd.stranger, crowd.first.thread)) {
    check(crowd.stranger);
  }
}

void SharedShadow::record(const Instruction& instruction, uint32_t first_thread,
                          const PerLane<uint64_t>& addresses, LaneMask lanes) {
  using enum Access::Kind;
  const Access access = instruction.access;
  for_each_lane(lanes, [&](int lane) {
    const Use use{now_, &instruction, first_thread + lane};
    const uint64_t address = addresses[lane];
    for (Cell& cell :
         std::span(&cells_[address >> granule_shift_], access.size >> granule_shift_)) {
      // CUB's raking scans read the padding of their grids, and discard what comes of it.
      if (access.kind != Write && cell.write.time < block_start_ &&
          !program_.sources.is_in_cub(instruction.origin)) {
        fail_lane(lane, describe(access), " of shared memory at ", Hex{address},
                  ", which was never written. Is a barrier missing?");
      }
      if (!precedes(cell.write.thread, cell.write.time, use.thread)) {
        fail_race(use, cell.write, address);
      }
      access.kind == Read ? join(cell.reads, use) : check_order(cell.reads, use, address);
      access.kind == Atomic ? join(cell.atomics, use) : check_order(cell.atomics, use, address);
      if (access.kind == Write) {
        cell.write = use;
      }
    }
  });
}

void SharedShadow::fail_race(const Use& use, const Use& earlier, uint64_t address) const {
  const bool was_read = earlier.instruction->access.kind == Access::Kind::Read;
  fail_lane(lane_of(use.thread), describe(use.instruction->access), " of shared memory at ",
            Hex{address}, ", in a race with thread ", earlier.thread, ", which ",
            was_read ? "read" : "wrote", " there with no barrier between. See ",
            program_.sources.describe(earlier.instruction->origin), ".");
}

}  // namespace stoker::emulator::ptx
