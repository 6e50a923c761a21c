#pragma once

#include <stoker/pipeline/graph.h>
#include <stoker/pipeline/options.h>

#include <string>
#include <string_view>

namespace stoker {

class Registry;

/// All that it takes to make a `Pipeline`.
struct PipelineDefinition {
  Graph graph;
  PipelineOptions options;
};

/// The bytes that `pipeline.proto` describes.
std::string serialize(const PipelineDefinition& definition);

/// Throws `ArgumentError` unless `bytes` are a whole pipeline of this or an earlier version, made
/// of operators in `registry`. It opens no file and loads no library, and the result can make
/// Python run no code.
PipelineDefinition deserialize(std::string_view bytes, const Registry& registry);

}  // namespace stoker
