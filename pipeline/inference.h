#pragma once

#include <stoker/pipeline/node.h>

namespace stoker {

/// Calls `op.infer` and checks that the result fits `node`.
std::vector<TensorSpec> infer_outputs(const Node& node, const Operator& op,
                                      std::span<const TensorSpec> inputs);

/// The same before data flows. In a branch, extents that do not fit give no specs rather than an
/// error, since no sample may ever take it.
std::vector<TensorSpec> infer_outputs_ahead(const Node& node, const Operator& op,
                                            std::vector<TensorSpec> inputs);

/// `infer_outputs` for inputs that are at hand, when it is too late to wait for more to be known.
std::vector<TensorSpec> infer_outputs_or_throw(const Node& node, const Operator& op,
                                               std::span<const TensorSpec> inputs);

}  // namespace stoker
