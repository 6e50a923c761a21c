#pragma once

#include <vector>

#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// Sorts blocks so that lanes which diverge meet again as early as they can, if those at the
/// earliest block always go first: a join follows its branches, and a loop's exits follow all of
/// the loop. nvcc's own order has neither property. Drops the blocks that are never reached.
void order_blocks(std::vector<BasicBlock>& blocks);

}  // namespace stoker::emulator::ptx
