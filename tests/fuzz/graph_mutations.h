#pragma once

#include "fuzz/rounds.h"
#include "fuzz/stored_pipeline.h"

namespace stoker::testing {

/// Makes one to three changes that leave it well formed, mostly to the node of its first output:
/// to arguments, inputs, the operator, the wiring or the options.
void mutate_graph(format::Pipeline& pipeline, Dice& dice);

}  // namespace stoker::testing
