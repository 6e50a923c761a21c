#pragma once

#include <stoker/pipeline/executor/batch_state.h>

namespace stoker {

/// Works out the specs of a stage's values from its actual inputs, or why a value has none.
void infer_stage(BatchState& batch, const Plan::Stage& stage);

}  // namespace stoker
