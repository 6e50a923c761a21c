#include "emulator/ptx/execute/warp_scheduler.h"

#include "emulator/ptx/execute/address_spaces.h"

namespace stoker::emulator::ptx {
namespace {

using Ending = BasicBlock::Ending;

/// For one block. Far more than a test needs, and spent in seconds by an endless loop.
constexpr uint64_t kInstructionBudget = 100'000'000;

void add(std::vector<Path>& paths, Path path) {
  if (path.lanes == 0) {
    return;
  }
  if (paths.empty() || paths.back().block > path.block) [[likely]] {
    return paths.push_back(path);
  }
  const auto place = std::ranges::lower_bound(paths, path.block, std::greater(), &Path::block);
  if (place->block == path.block) {
    place->lanes |= path.lanes;
  } else {
    paths.insert(place, path);
  }
}

}  // namespace

void WarpScheduler::start(LaneMask lanes) {
  alive_ = lanes;
  add(ready_, {0, lanes});
}

void WarpScheduler::run(uint64_t& instructions) {
  while (!ready_.empty() || release_gathered_lanes()) {
    const Path path = ready_.back();
    ready_.pop_back();
    const BasicBlock& block = program_.blocks[path.block];
    run_instructions(block, path.lanes);
    origin_ = block.origin;
    instructions += block.ptx_instructions;
    if (instructions > kInstructionBudget) {
      fail_lane(first_lane(path.lanes), "Its block has used up the budget of ", kInstructionBudget,
                " instructions. Is this an endless loop?");
    }
    leave(path);
  }
  check_for_deadlock();
}

void WarpScheduler::pass_block_barrier() {
  for (const Path& path : waiting_) {
    add(ready_, {program_.blocks[path.block].targets[0], path.lanes});
  }
  waiting_.clear();
}

void WarpScheduler::run_instructions(const BasicBlock& block, LaneMask lanes) {
  const Instruction* instruction = program_.instructions.data() + block.begin;
  const Instruction* end = program_.instructions.data() + block.end;
  try {
    for (; instruction != end; ++instruction) {
      instruction->run(warp_, *instruction, lanes);
    }
  } catch (const Fault&) {
    origin_ = instruction->origin;
    throw;
  }
}

void WarpScheduler::leave(Path path) {
  const BasicBlock& block = program_.blocks[path.block];
  switch (block.ending) {
    case Ending::Jump:
      return add(ready_, {block.targets[0], path.lanes});
    case Ending::Branch: {
      const LaneMask taken = warp_.where(block.operand);
      add(ready_, {block.targets[1], path.lanes & taken});
      return add(ready_, {block.targets[0], path.lanes & ~taken});
    }
    case Ending::Table:
      return jump_by_table(block, path.lanes);
    case Ending::Exit:
      alive_ &= ~path.lanes;
      return;
    case Ending::Gather:
    case Ending::WarpBarrier:
      add(waiting_, path);
      release_gathered_lanes();
      return;
    case Ending::BlockBarrier:
      return add(waiting_, path);
  }
}

void WarpScheduler::jump_by_table(const BasicBlock& block, LaneMask lanes) {
  const uint32_t* indices = warp_.row(block.operand);
  while (lanes != 0) {
    const uint32_t index = indices[first_lane(lanes)];
    if (index >= block.targets.size()) {
      fail_lane(first_lane(lanes), "It branched to target ", index, " of only ",
                block.targets.size(), ".");
    }
    LaneMask alike = 0;
    for_each_lane(lanes, [&](int lane) { alike |= indices[lane] == index ? lane_bit(lane) : 0; });
    add(ready_, {block.targets[index], alike});
    lanes &= ~alike;
  }
}

bool WarpScheduler::release_gathered_lanes() {
  // Lanes may meet at different warp barriers, but must share any other instruction.
  LaneMask at_warp_barriers = 0;
  for (const Path& path : waiting_) {
    at_warp_barriers |= program_.blocks[path.block].ending == Ending::WarpBarrier ? path.lanes : 0;
  }
  bool has_released = false;
  for (Path& path : waiting_) {
    const BasicBlock& block = program_.blocks[path.block];
    if (block.ending == Ending::BlockBarrier) {
      continue;
    }
    const bool is_barrier = block.ending == Ending::WarpBarrier;
    const LaneMask gathered = gathered_lanes(path, is_barrier ? at_warp_barriers : path.lanes);
    if (is_barrier) {
      order_lanes({path.block, gathered});
    }
    add(ready_, {block.targets[0], gathered});
    path.lanes &= ~gathered;
    has_released |= gathered != 0;
  }
  std::erase_if(waiting_, [](const Path& path) { return path.lanes == 0; });
  return has_released;
}

LaneMask WarpScheduler::gathered_lanes(Path path, LaneMask present) {
  const BasicBlock& block = program_.blocks[path.block];
  const uint32_t* members = warp_.row(block.operand);
  if (block.operand.is_constant && members[0] == kAllLanes) [[likely]] {
    return present == alive_ ? path.lanes : 0;
  }
  LaneMask gathered = 0;
  for_each_lane(path.lanes, [&](int lane) {
    if ((members[lane] & lane_bit(lane)) == 0) {
      origin_ = block.origin;
      fail_lane(lane, "It is not in its own mask of lanes, ", Hex{members[lane]}, ".");
    }
    gathered |= (members[lane] & alive_ & ~present) == 0 ? lane_bit(lane) : 0;
  });
  return gathered;
}

void WarpScheduler::order_lanes(Path path) {
  const uint32_t* members = warp_.row(program_.blocks[path.block].operand);
  while (path.lanes != 0) {
    const LaneMask group = members[first_lane(path.lanes)];
    warp_.memory->shared_shadow().pass_warp_barrier(warp_.first_thread / kLanes, group);
    path.lanes &= ~group;
  }
}

void WarpScheduler::check_for_deadlock() {
  for (const Path& path : waiting_) {
    const BasicBlock& block = program_.blocks[path.block];
    if (block.ending != Ending::BlockBarrier) {
      origin_ = block.origin;
      const int lane = first_lane(path.lanes);
      fail_lane(lane, "It is in a deadlock: its mask names the lanes ",
                Hex{warp_.row(block.operand)[lane]}, ", but only ", Hex{path.lanes}, " arrive.");
    }
  }
}

}  // namespace stoker::emulator::ptx
