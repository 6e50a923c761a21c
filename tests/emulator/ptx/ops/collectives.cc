#include "emulator/ptx/ops/ops.h"

// Instructions that involve several threads. The scheduler gathers those first, so a handler's
// lanes include every member that has not exited.

namespace stoker::emulator::ptx {
namespace {

using Ending = BasicBlock::Ending;

enum class ShuffleMode { Up, Down, Butterfly, Index };

/// The lane to read from, or -1 if that is out of range. `limits` has the segment mask and clamp.
template <ShuffleMode Mode>
int source_lane(int lane, int selector, uint32_t limits) {
  const int segment = static_cast<int>(limits >> 8 & 31);
  const int bound = (lane & segment) | (static_cast<int>(limits & 31) & ~segment);
  if constexpr (Mode == ShuffleMode::Up) {
    return lane - selector >= bound ? lane - selector : -1;
  }
  int source = (lane & segment) | (selector & ~segment);
  if constexpr (Mode != ShuffleMode::Index) {
    source = Mode == ShuffleMode::Down ? lane + selector : lane ^ selector;
  }
  return source <= bound ? source : -1;
}

template <ShuffleMode Mode>
void shuffle(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto [result, in_range, value, selector, limits, members] = instruction.operands;
  PerLane<uint32_t> values;
  std::copy_n(warp.row(value), kLanes, values.begin());
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = first_lane(rest);
    const int source = source_lane<Mode>(lane, static_cast<int>(warp.row(selector)[lane] & 31),
                                         warp.row(limits)[lane]);
    if (source >= 0 && (lanes & warp.row(members)[lane] & lane_bit(source)) == 0) {
      fail_lane(lane, "It shuffled from lane ", source,
                ", which has exited, does not exist, or is not in the mask.");
    }
    warp.row(result)[lane] = values[source >= 0 ? source : lane];
    warp.row(in_range)[lane] = to_word(source >= 0);
  }
}

void active_mask(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  uint32_t* result = warp.row(instruction.operands[0]);
  for_independent_lanes(lanes, [=](int lane) { result[lane] = lanes; });
}

void ballot(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  uint32_t* result = warp.row(instruction.operands[0]);
  const LaneMask ayes = warp.where(instruction.operands[1]) & lanes;
  const uint32_t* members = warp.row(instruction.operands[2]);
  for_independent_lanes(lanes, [=](int lane) { result[lane] = ayes & members[lane]; });
}

void match(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const uint64_t* values = warp.row<uint64_t>(instruction.operands[1]);
  for_each_lane(lanes, [&](int lane) {
    LaneMask equal = 0;
    for_each_lane(lanes & warp.row(instruction.operands[2])[lane],
                  [&](int other) { equal |= values[other] == values[lane] ? lane_bit(other) : 0; });
    warp.row(instruction.operands[0])[lane] = equal;
  });
}

void cast_barrier_votes(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  warp.votes->arriving += std::popcount(warp.where(instruction.operands[0]) & lanes);
}

void read_barrier_votes(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  uint32_t* result = warp.row(instruction.operands[0]);
  for_each_lane(lanes, [&](int lane) { result[lane] = warp.votes->counted; });
}

/// Waits for the lanes that the last operand names, and returns that operand.
Operand gather(Operation& op, Ending ending = Ending::Gather) {
  if (!op.take("sync")) {
    fail("it needs `.sync`");
  }
  const Operand members = op.read(op[op.argument_count() - 1]);
  op.builder().wait(ending, members);
  return members;
}

/// Adds a step whose result is a new temporary.
Value collect(Operation& op, Handler handler, Operand value = {}, Operand members = {}) {
  const Value result = op.builder().temporary(false);
  op.builder().add({handler, {result.row, value, members}});
  return result;
}

/// The members that have not exited.
Value voters(Operation& op, Operand members) {
  return collect(op, ballot, op.read(Value::of(kAllLanes)), members);
}

void decode_shuffle(Operation& op) {
  op.take_type();
  Handler handler = shuffle<ShuffleMode::Index>;
  if (const std::string_view mode = op.take_any({"up", "down", "bfly", "idx"}); mode == "up") {
    handler = shuffle<ShuffleMode::Up>;
  } else if (mode != "idx") {
    handler = mode == "down" ? shuffle<ShuffleMode::Down> : shuffle<ShuffleMode::Butterfly>;
  }
  const Operand members = gather(op);
  const bool has_predicate = op.argument(0).kind == Argument::Kind::Pair;
  const Value result = has_predicate ? op.value(op.elements(0)[0]) : op[0];
  const Value in_range =
      has_predicate ? op.value(op.elements(0)[1]) : op.builder().temporary(false);
  op.builder().add({handler,
                    {op.begin_write(result), op.begin_write(in_range), op.read(op[1]),
                     op.read(op[2]), op.read(op[3]), members}});
}

void decode_vote(Operation& op) {
  op.take_type();
  const Operand members = gather(op);
  const Value predicate = op.compute([](bool a) { return a; }, {op[1]});
  const Value ayes = collect(op, ballot, predicate.row, members);
  if (op.take("ballot")) {
    op.copy(op[0], ayes);
  } else if (op.take("any")) {
    op.assign(op[0], [](uint32_t some) { return some != 0; }, {ayes});
  } else if (op.take("all")) {
    op.assign(op[0], [](uint32_t some, uint32_t all) { return some == all; },
              {ayes, voters(op, members)});
  } else if (op.take("uni")) {
    op.assign(op[0], [](uint32_t some, uint32_t all) { return some == all || some == 0; },
              {ayes, voters(op, members)});
  }
}

void decode_match(Operation& op) {
  op.take_type();
  const Operand members = gather(op);
  Value equal = collect(op, match, op.read(op[1], true), members);
  if (op.take_any({"any", "all"}) == "all") {
    equal = op.compute([](uint32_t some, uint32_t all) { return some == all ? all : 0; },
                       {equal, voters(op, members)});
  }
  if (op.argument(0).kind != Argument::Kind::Pair) {
    return op.copy(op[0], equal);
  }
  op.copy(op.value(op.elements(0)[0]), equal);
  op.assign(op.value(op.elements(0)[1]), [](bool a) { return a; }, {equal});
}

void decode_barrier_reduction(Operation& op) {
  op.take_type();
  const std::string_view reduction = op.take_any({"popc", "and", "or"});
  // All are true if none is false.
  const Value vote = op.compute([](bool a, bool inverts) { return a != inverts; },
                                {op[2], Value::of(reduction == "and")});
  op.builder().add({cast_barrier_votes, {vote.row}});
  op.builder().wait(Ending::BlockBarrier);
  const Value count = collect(op, read_barrier_votes);
  if (reduction == "popc") {
    op.copy(op[0], count);
  } else {
    op.assign(op[0], [](bool any, bool inverts) { return any != inverts; },
              {count, Value::of(reduction == "and")});
  }
}

void decode_barrier(Operation& op) {
  op.take("cta");
  op.take("aligned");
  if (op.take("warp")) {
    gather(op, Ending::WarpBarrier);
  } else if (op.take("sync") && op.argument_count() == 1) {
    op.builder().wait(Ending::BlockBarrier);
  } else if (op.take("red") && op.argument_count() == 3) {
    decode_barrier_reduction(op);
  } else {
    fail("only barriers for a whole block or a warp are supported");
  }
}

}  // namespace

bool decode_collective(Operation& op) {
  const std::string_view name = op.name();
  if (name == "shfl") {
    decode_shuffle(op);
  } else if (name == "vote") {
    decode_vote(op);
  } else if (name == "match") {
    decode_match(op);
  } else if (name == "activemask" && op.take("b32")) {
    op.copy(op[0], collect(op, active_mask));
  } else if (name == "bar" || name == "barrier") {
    decode_barrier(op);
  } else {
    return false;
  }
  return true;
}

}  // namespace stoker::emulator::ptx
