#pragma once

#include <stoker/pipeline/serialization.h>

namespace stoker {

/// `deserialize` for bytes from another process of the same program. It accepts nodes that stand
/// for Python code or carry pickles, and the caller supplies that code.
PipelineDefinition deserialize_trusted(std::string_view bytes, const Registry& registry);

}  // namespace stoker
