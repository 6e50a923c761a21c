#include <stoker/core/error_context.h>
#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/gpu_decoding.h>
#include <stoker/pipeline/inference.h>
#include <stoker/pipeline/node.h>
#include <stoker/pipeline/placement.h>
#include <stoker/pipeline/transfer.h>

#include <algorithm>
#include <atomic>

namespace stoker {
namespace {

constexpr std::string_view kCommonArguments[] = {"name", "device", "seed", "preserve",
                                                 "bytes_per_sample_hint"};

constexpr int kMaxOutputs = 1 << 16;

std::atomic<uint64_t> nodes_made{0};

/// A node keeps its inputs alive, so plain deletion would recurse along a whole chain.
void delete_without_recursion(Node* node) {
  thread_local std::vector<DataNode>* unreleased = nullptr;
  std::vector<DataNode> inputs = std::move(node->inputs);
  if (node->guard) {
    inputs.push_back(std::move(*node->guard));
  }
  delete node;
  if (unreleased != nullptr) {
    unreleased->insert(unreleased->end(), inputs.begin(), inputs.end());
    return;
  }
  unreleased = &inputs;
  while (!inputs.empty()) {
    const DataNode last = std::move(inputs.back());
    inputs.pop_back();
  }
  unreleased = nullptr;
}

const ArgumentSchema* find_argument(const OperatorSchema& schema, std::string_view name) {
  const auto match = std::ranges::find(schema.arguments, name, &ArgumentSchema::name);
  return match == schema.arguments.end() ? nullptr : &*match;
}

bool has_argument(const Node& node, std::string_view name) {
  return std::ranges::count(node.arguments, name, &Argument::name) > 0;
}

[[noreturn]] void refuse_unknown_argument(const OperatorSchema& schema, std::string_view name) {
  std::vector<std::string> own;
  own.reserve(schema.arguments.size());
  for (const ArgumentSchema& argument : schema.arguments) {
    own.push_back(argument.name);
  }
  std::vector<std::string> accepted = own;
  accepted.insert(accepted.end(), schema.hints.begin(), schema.hints.end());
  accepted.insert(accepted.end(), std::begin(kCommonArguments), std::end(kCommonArguments));
  const std::string nearest = nearest_name(name, accepted);
  throw ArgumentError("there is no argument '", name.substr(0, 80), "'; ",
                      nearest.empty() ? concat("the arguments are ", own)
                                      : concat("did you mean '", nearest, "'?"));
}

/// Runs `use`, and names the argument in any error.
void with_argument_name(std::string_view name, FunctionRef<void()> use) {
  try {
    use();
  } catch (ArgumentError& error) {
    error.add_context(concat("argument '", name, "'"));
    throw;
  }
}

const Constant& constant_of(const Argument& argument) {
  require(argument.value.constant() != nullptr,
          "it cannot differ per sample; give a constant instead of a node");
  const Tensor* numbers = std::get_if<Tensor>(argument.value.constant());
  require(numbers == nullptr || !numbers->device().is_gpu(),
          "it is on the GPU, but arguments are read on the CPU; move it there");
  return *argument.value.constant();
}

void take_common_argument(Node& node, const Argument& argument,
                          std::optional<DeviceChoice>& device) {
  if (argument.name == "name") {
    read_constant(constant_of(argument), node.name);
  } else if (argument.name == "preserve") {
    read_constant(constant_of(argument), node.preserve);
  } else if (argument.name == "device") {
    read_constant(constant_of(argument), device);
  } else if (argument.name == "seed") {
    read_constant(constant_of(argument), node.seed);
    if (node.seed == -1) {  // DALI's way to say "none".
      node.seed.reset();
    }
  }
}

void take_argument(Node& node, Argument argument, std::optional<DeviceChoice>& device) {
  const OperatorSchema& schema = *node.schema;
  for (const auto& [older, current] : schema.aliases) {
    if (argument.name == older) {
      argument.name = current;
    }
  }
  if (find_argument(schema, argument.name) != nullptr) {
    require(!has_argument(node, argument.name), "the argument '", argument.name,
            "' is given twice");
    if (const DataNode* input = argument.value.node()) {
      node.inputs.push_back(*input);
    }
    node.arguments.push_back(std::move(argument));
  } else if (argument.name == kGuardArgument && argument.value.node() != nullptr) {
    node.guard = *argument.value.node();
  } else if (std::ranges::count(kCommonArguments, argument.name) > 0) {
    with_argument_name(argument.name, [&] { take_common_argument(node, argument, device); });
  } else if (std::ranges::count(schema.hints, argument.name) == 0) {
    refuse_unknown_argument(schema, argument.name);
  }
}

void check_complete(const Node& node) {
  const OperatorSchema& schema = *node.schema;
  const int given = node.positional_inputs;
  if (given < schema.min_inputs || given > schema.max_inputs) {
    const bool exact = schema.min_inputs == schema.max_inputs;
    throw ArgumentError("takes ", schema.min_inputs, exact ? "" : concat(" to ", schema.max_inputs),
                        exact && schema.max_inputs == 1 ? " input" : " inputs", ", but got ", given,
                        given > schema.max_inputs ? "; pass arguments by keyword" : "");
  }
  for (const ArgumentSchema& argument : schema.arguments) {
    require(!argument.default_literal.empty() || has_argument(node, argument.name),
            "the argument '", argument.name, "' is required");
  }
}

DataNode upload_parameter(const DataNode& input, const Node& node, const std::string& mismatch) {
  const Node& producer = *input.producer();
  if (producer.depends_on_data && producer.specs.empty()) {
    return upload_scalar(input, node.origin, mismatch);
  }
  require(!producer.depends_on_data || producer.specs[input.output()].rank() == 0, mismatch);
  return upload(input, node.origin);
}

/// Decides the node's device and moves its inputs there. Returns whether to upload its outputs.
bool place(Node& node, OperatorKind kind, std::optional<DeviceChoice> choice) {
  if (kind == OperatorKind::Upload || kind == OperatorKind::Download) {
    node.is_on_gpu = kind == OperatorKind::Upload;
    require(node.inputs[0].is_on_gpu() != node.is_on_gpu, "the input is on that device already");
    return false;
  }
  std::vector<Device> devices;
  devices.reserve(node.inputs.size());
  for (const DataNode& input : node.inputs) {
    devices.push_back(input.is_on_gpu() ? Device::gpu() : Device{});
  }
  const Placement placement(node, devices, choice, /*names_indices=*/false);
  node.is_on_gpu = placement.runs_on_gpu;
  for (size_t index = 0; index < node.inputs.size(); ++index) {
    DataNode& input = node.inputs[index];
    if (placement.moves[index] == Placement::Move::Upload) {
      input = upload(input, node.origin);
    } else if (placement.moves[index] == Placement::Move::UploadParameter) {
      input = upload_parameter(input, node, placement.mismatches[index]);
    } else if (placement.moves[index] == Placement::Move::Download) {
      input = download(input, node.origin);
    }
  }
  return placement.uploads_outputs;
}

/// Sources give every sample its value, and a transfer moves whatever samples there are.
void settle_branch(Node& node, const Operator& op) {
  if (op.reader_arguments() != nullptr || op.kind() == OperatorKind::Feed ||
      node.schema->is_constant) {
    node.guard.reset();
  } else if (op.kind() == OperatorKind::Upload || op.kind() == OperatorKind::Download ||
             node.schema->name == unpack_schema().name) {
    node.guard = node.inputs[0].producer()->guard;
  }
  check_branches(node);
  if (node.guard) {
    node.depth = node.guard->producer()->depth + 1;
  }
}

/// An output that has the name of an optional input is left out when that input is.
int count_outputs(const Node& node, const Operator& op) {
  const OperatorSchema& schema = *node.schema;
  const int listed = std::max<int>(1, static_cast<int>(schema.outputs.size()));
  int count = op.output_count() > 0 ? op.output_count() : listed;
  for (size_t absent = node.positional_inputs; absent < schema.inputs.size(); ++absent) {
    count -= std::ranges::count(schema.outputs, schema.inputs[absent].name, &PortSchema::name);
  }
  require(count <= kMaxOutputs, "it would have ", count, " outputs, but the limit is ",
          kMaxOutputs);
  return count;
}

void connect(Node& node, const Operator& op) {
  node.output_count = count_outputs(node, op);
  node.depends_on_data = op.reader_arguments() != nullptr || op.kind() == OperatorKind::Feed ||
                         op.kind() == OperatorKind::External;
  // Data may give random numbers their shape or their range, and they are random numbers still.
  const bool only_draws = node.schema->is_random && node.schema->min_inputs == 0;
  std::vector<TensorSpec> known;
  for (const DataNode& input : node.inputs) {
    const Node& producer = *input.producer();
    node.depth = std::max(node.depth, producer.depth + 1);
    node.depends_on_data |= producer.depends_on_data && !only_draws;
    if (!producer.specs.empty()) {
      known.push_back(producer.specs[input.output()]);
    }
  }
  require(node.depth <= Node::kMaxDepth, "the graph has a chain of more than ", Node::kMaxDepth,
          " operators, which is the limit");
  if (known.size() == node.inputs.size()) {
    node.specs = infer_outputs_ahead(node, op, std::move(known));
  }
}

}  // namespace

std::unique_ptr<Operator> Node::instantiate() const {
  std::unique_ptr<Operator> op = schema->create();
  int next_input = positional_inputs;
  for (const Argument& argument : arguments) {
    const ArgumentSchema& declared = *find_argument(*schema, argument.name);
    void* field = static_cast<char*>(op->fields()) + declared.offset;
    if (argument.value.node() != nullptr && declared.bind != nullptr) {
      declared.bind(field, declared.name, next_input++);
    } else {
      with_argument_name(argument.name, [&] { declared.set(field, constant_of(argument)); });
    }
  }
  op->validate();
  return op;
}

std::string Node::label() const {
  const std::string_view shown = std::string_view(schema->name).substr(schema->name[0] == '_');
  return origin.empty() ? std::string(shown) : concat(shown, " (", origin, ")");
}

std::vector<DataNode> make_node(const OperatorSchema& schema, std::vector<DataNode> inputs,
                                Arguments arguments, std::string origin, const Node* draws_like) {
  const std::shared_ptr<Node> node(new Node, delete_without_recursion);
  node->schema = &schema;
  node->positional_inputs = static_cast<int>(inputs.size());
  node->inputs = std::move(inputs);
  node->origin = std::move(origin);
  bool uploads_outputs = false;
  try {
    std::optional<DeviceChoice> device;
    for (Argument& argument : arguments) {
      take_argument(*node, std::move(argument), device);
    }
    check_complete(*node);
    const std::unique_ptr<Operator> op = node->instantiate();
    uploads_outputs = place(*node, op->kind(), device);
    settle_branch(*node, *op);
    connect(*node, *op);
  } catch (...) {
    rethrow_with_context(node->label());
  }
  // Only now, since it must come after the nodes that move its inputs.
  node->serial = nodes_made.fetch_add(1);
  node->draw_group = draws_like != nullptr ? draws_like->draw_group : node->serial;
  std::vector<DataNode> outputs;
  outputs.reserve(node->output_count);
  for (int output = 0; output < node->output_count; ++output) {
    outputs.emplace_back(node, output);
  }
  if (gives_packets(*node)) {
    return {unpack(std::move(outputs))};
  }
  for (DataNode& data : outputs) {
    data = uploads_outputs ? upload(data, node->origin) : data;
  }
  return outputs;
}

std::string origin_of(std::source_location where) {
  const std::string_view path = where.file_name();
  return concat(path.substr(path.rfind('/') + 1), ':', where.line());
}

}  // namespace stoker
