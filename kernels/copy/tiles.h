#pragma once

#include <stoker/kernels/copy/copy_plan.h>

namespace stoker::kernels {

/// Copies a transposition: a plan whose items are adjacent along some axes in the input, and along
/// others in the output. Returns false, having done nothing, if the plan is not one or its runs of
/// adjacent items are too short to gain from tiles.
bool copy_in_tiles(CopyPlan plan, int64_t item_bytes);

}  // namespace stoker::kernels
