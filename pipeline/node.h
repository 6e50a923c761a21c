#pragma once

#include <stoker/pipeline/argument.h>
#include <stoker/pipeline/operator.h>

namespace stoker {

/// One call of an operator. Nodes never change, and belong to no pipeline in particular.
struct Node {
  /// The longest chain of operators. A loop that adds nodes without end stops here.
  static constexpr int kMaxDepth = 4096;

  const OperatorSchema* schema = nullptr;
  /// The positional inputs, then the per-sample arguments in the order of `arguments`.
  std::vector<DataNode> inputs;
  int positional_inputs = 0;
  /// Under their current names, without hints and without those that every operator has.
  Arguments arguments;
  /// The branch of a conditional that it is in, as `conditional.h` describes.
  std::optional<DataNode> guard;
  std::string name;
  std::optional<int64_t> seed;
  bool preserve = false;
  /// Whether its outputs are on the GPU.
  bool is_on_gpu = false;
  /// False if it derives from constants and random numbers alone.
  bool depends_on_data = false;

  /// The file and line that made the node.
  std::string origin;
  int output_count = 1;
  /// Empty until the dtype, rank and layout of every input are known.
  std::vector<TensorSpec> specs;

  /// Nodes sorted by this are in the order of their creation, hence also in topological order.
  uint64_t serial = 0;
  /// Nodes with one value here draw the same random numbers.
  uint64_t draw_group = 0;
  int depth = 1;

  /// A fresh operator with these arguments, validated but not prepared.
  std::unique_ptr<Operator> instantiate() const;

  /// What error messages start with: the operator and its origin.
  std::string label() const;
};

/// Makes a node and returns its outputs. Checks the arguments, and whatever is known of the inputs.
/// With `draws_like`, the node shares that node's random numbers. Nodes that move inputs or outputs
/// between devices are added as `Placement` says.
std::vector<DataNode> make_node(const OperatorSchema& schema, std::vector<DataNode> inputs,
                                Arguments arguments, std::string origin,
                                const Node* draws_like = nullptr);

/// The file and line of a C++ call, without the folder, which is that of someone's build.
std::string origin_of(std::source_location where);

}  // namespace stoker
