#pragma once

// Everything that a C++ trainer needs.

#include <stoker/core/image_types.h>
#include <stoker/core/warning.h>
#include <stoker/operators/builtin.h>
#include <stoker/operators/eager.h>
#include <stoker/operators/fn.h>
#include <stoker/operators/jpeg_index.h>
#include <stoker/pipeline/dlpack.h>
#include <stoker/pipeline/loader.h>
#include <stoker/pipeline/pipeline.h>
#include <stoker/pipeline/serialization.h>
#include <stoker/pipeline/trace.h>

namespace stoker {

/// Builds a pipeline that was serialized in C++ or Python, with the options that it had then. To
/// change them, call `deserialize` and construct the `Pipeline` from its result.
inline Pipeline load_pipeline(std::string_view bytes) {
  PipelineDefinition definition = deserialize(bytes, default_registry());
  return {std::move(definition.graph), definition.options};
}

}  // namespace stoker
