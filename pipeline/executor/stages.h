#pragma once

#include <stoker/pipeline/executor/plan.h>

namespace stoker {

/// Groups a plan's steps into stages, fuses what can be fused, and decides where each value lives
/// and for how long.
void form_stages(Plan& plan);

}  // namespace stoker
