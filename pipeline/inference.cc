#include <stoker/pipeline/inference.h>
#include <stoker/pipeline/object_layout.h>

#include <algorithm>

namespace stoker {

std::vector<TensorSpec> infer_outputs(const Node& node, const Operator& op,
                                      std::span<const TensorSpec> inputs) {
  std::vector<TensorSpec> specs = op.infer(InputSpecs(inputs, node.positional_inputs));
  if (!specs.empty() && std::ssize(specs) != node.output_count) {
    throw InternalError("infer gave ", specs.size(), " outputs instead of ", node.output_count);
  }
  for (const TensorSpec& spec : specs) {
    require(spec.rank() <= kMaxRank, "an output would have ", spec.rank(), " axes, but at most ",
            kMaxRank, " are supported");
    check_layout(spec.layout, spec.rank());
    // Python would unpickle whatever bytes a serialized pipeline chose to mark.
    require(spec.layout.names() != kObjectLayout || op.kind() == OperatorKind::Feed,
            "an output would have the layout ", spec.layout,
            ", which is reserved for Python objects; operators take and give only tensors");
  }
  return specs;
}

std::vector<TensorSpec> infer_outputs_ahead(const Node& node, const Operator& op,
                                            std::vector<TensorSpec> inputs) {
  try {
    return infer_outputs(node, op, inputs);
  } catch (const ArgumentError&) {
    if (!node.guard) {
      throw;
    }
  }
  for (TensorSpec& input : inputs) {
    std::ranges::fill(input.shape, kUnknownExtent);
  }
  infer_outputs(node, op, inputs);
  return {};
}

std::vector<TensorSpec> infer_outputs_or_throw(const Node& node, const Operator& op,
                                               std::span<const TensorSpec> inputs) {
  std::vector<TensorSpec> specs = infer_outputs(node, op, inputs);
  require(!specs.empty(),
          "cannot tell how many axes the output has; an input that gives a shape or axes must "
          "have the same, fixed length for every sample");
  return specs;
}

}  // namespace stoker
