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

inline void SharedShadow::record_read(Cell& cell, const Use& use) const {
  const LaneMask own = lane_bit(lane_of(use.thread));
  if (cell.read.time < last_block_barrier_) {
    cell.read = use;
    cell.readers = own;
    cell.other_reader = use.thread;
    return;
  }
  if (!share_a_warp(cell.read.thread, use.thread)) {
    cell.other_reader = use.thread;
    return;
  }
  if (cell.read.time != now_) {
    // A write that is ordered after this read is ordered after the reads that precede it.
    for_each_lane(cell.readers, [&](int lane) {
      if (precedes(neighbor(use.thread, lane), cell.read.time, use.thread)) {
        cell.readers &= ~lane_bit(lane);
      }
    });
    if (cell.readers == 0) {
      cell.read = use;
    }
  }
  cell.readers |= own;
}

inline void SharedShadow::check_readers(const Cell& cell, const Use& use, uint64_t address) const {
  if (cell.read.time < last_block_barrier_) {
    return;
  }
  const auto check = [&](uint32_t reader) {
    if (!precedes(reader, cell.read.time, use.thread)) {
      fail_race(use, {cell.read.time, cell.read.instruction, reader}, address);
    }
  };
  for_each_lane(cell.readers, [&](int lane) { check(neighbor(cell.read.thread, lane)); });
  if (!share_a_warp(cell.other_reader, cell.read.thread)) {
    check(cell.other_reader);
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
      if (access.kind != Write && cell.write.time < block_start_) {
        fail_lane(lane, describe(access), " of shared memory at ", Hex{address},
                  ", which was never written. Is a barrier missing?");
      }
      if (!precedes(cell.write.thread, cell.write.time, use.thread) &&
          (access.kind != Atomic || cell.write.instruction->access.kind != Atomic)) {
        fail_race(use, cell.write, address);
      }
      if (access.kind == Read) {
        record_read(cell, use);
      } else {
        check_readers(cell, use, address);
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
