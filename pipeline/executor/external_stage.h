#pragma once

#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/external.h>

namespace stoker {

/// What to ask of an external stage's operator, for the batch's pending samples.
ExternalRequest make_request(const BatchState& batch, const Plan::Stage& stage);

/// Puts the samples in their places, and notes which are bad. Errors name the operator.
void take_answer(BatchState& batch, const Plan::Stage& stage, ExternalAnswer answer);

}  // namespace stoker
