#pragma once

#include <stoker/pipeline/graph.h>
#include <stoker/pipeline/node.h>

#include <set>

// A mix is a reader whose inputs are the outputs of other readers. A plan gives those no steps:
// the mix owns their operators, and lets just one of them read each sample.

namespace stoker {

/// The operator "readers.mix", and its twin for external readers. The twin's requests bear its own
/// name, and indices that number the sources' samples one source after another.
std::vector<OperatorSchema> mix_schemas();

bool is_mix(const Node& node);

/// The readers that mixes own. Throws if anything else uses one of them.
std::set<const Node*> mixed_readers(const Graph& graph);

/// The prepared operator of any node. That of a mix has no need of its inputs.
std::unique_ptr<Operator> prepare_operator(const Node& node);

}  // namespace stoker
