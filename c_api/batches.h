#pragma once

#include <stoker/c_api.h>
#include <stoker/pipeline/batch.h>

namespace stoker::c_api {

/// Waits for any outputs on a GPU, and gives the batch a handle. One of a stream has no `indices`.
stoker_batch hand_over(Batch batch);

}  // namespace stoker::c_api
