#pragma once

#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/thread_pool.h>

namespace stoker {

/// Runs the one operator of a batch stage. Errors name the operator.
void run_batch_stage(BatchState& batch, const Plan::Stage& stage, Worker& worker);

}  // namespace stoker
