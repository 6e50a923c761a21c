#pragma once

#include <stoker/pipeline/executor/plan.h>

namespace stoker {

/// The most calls that become one step. It keeps their working set in cache.
inline constexpr int kMaxFusedCalls = 32;

/// Fills in each stage's `runs`. Calls of a fusable operator whose results are read only by each
/// other become one new step, which runs in the place of the last. The plan must already say which
/// values are kept.
void fuse_steps(Plan& plan);

}  // namespace stoker
