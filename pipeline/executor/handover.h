#pragma once

#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/external.h>

// A batch's first stages can run in another process, a *delegate*, that has the same plan. The
// batch goes there as a request and comes back as a result, both of them parcels. A result depends
// on its request alone, so any delegate can make it, and make it again.

namespace stoker {

/// The stages that a delegate runs: all those before the first on the GPU.
size_t delegated_stage_count(const Plan& plan);

/// Of a batch that has begun: its position, its members, and the fed data that those stages read.
TensorList write_request(const BatchState& batch);

/// The batch that a request stands for, ready to begin. `schedule` is replaced if the request has
/// another seed. Throws `ArgumentError` if the datasets here are not the sender's.
BatchPtr read_request(TensorList request, int64_t number, SchedulePtr& schedule,
                      const BufferPool& buffers);

/// Of a batch that has been through those stages: its bad samples and, unless it has failed,
/// its members and live values.
TensorList write_result(const BatchState& batch);

/// Puts the batch where it would be had it run those stages itself, and throws the answer's error.
/// The result is the answer's only output. With an error there may be none.
void read_result(ExternalAnswer answer, BatchState& batch);

}  // namespace stoker
