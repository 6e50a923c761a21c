#pragma once

#include <stoker/c_api.h>
#include <stoker/pipeline/options.h>

namespace stoker::c_api {

/// Sets the option that `given` names. The pipeline checks what values make sense.
void override_option(PipelineOptions& options, const stoker_option& given);

}  // namespace stoker::c_api
