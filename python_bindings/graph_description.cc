#include "graph_description.h"

#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/pipeline.h>
#include <stoker/pipeline/serialization.h>

#include <algorithm>
#include <array>
#include <map>

#include "gil.h"

namespace stoker::python {
namespace {

/// Each node's place among the graph's entries.
using NodeNumbers = std::map<const Node*, size_t>;

py::tuple describe_spec(const TensorSpec& spec) {
  py::list extents;
  for (const int64_t extent : spec.shape) {
    extents.append(extent == kUnknownExtent ? py::object(py::none()) : py::int_(extent));
  }
  return py::make_tuple(static_cast<int>(spec.dtype), py::tuple(extents),
                        decode(std::string(spec.layout.names())));
}

py::object describe_output(const DataNode& data) {
  const std::vector<TensorSpec>& specs = data.producer()->specs;
  return specs.empty() ? py::object(py::none()) : describe_spec(specs[data.output()]);
}

py::tuple describe_edge(const DataNode& data, const NodeNumbers& numbers) {
  return py::make_tuple(numbers.at(data.producer().get()), data.output());
}

py::list describe_edges(std::span<const DataNode> values, const NodeNumbers& numbers) {
  py::list edges;
  for (const DataNode& data : values) {
    edges.append(describe_edge(data, numbers));
  }
  return edges;
}

py::dict describe_node(const std::shared_ptr<const Node>& node, const NodeNumbers& numbers) {
  py::list per_sample;
  py::dict constants;
  for (const Argument& argument : node->arguments) {
    // Lists of text are left out, since one may name millions of files.
    if (argument.value.node() != nullptr) {
      per_sample.append(argument.name);
    } else if (const auto* numeric = std::get_if<Tensor>(argument.value.constant())) {
      constants[py::str(argument.name)] = py::cast(*numeric);
    } else if (const auto* text = std::get_if<std::string>(argument.value.constant())) {
      constants[py::str(argument.name)] = decode(*text);
    }
  }
  py::list specs;
  for (int output = 0; output < node->output_count; ++output) {
    specs.append(describe_output(DataNode(node, output)));
  }
  py::dict described;
  described["operator"] = node->schema->name;
  described["name"] = decode(node->name);
  described["origin"] = decode(node->origin);
  described["inputs"] = describe_edges(node->inputs, numbers);
  described["per_sample_arguments"] = per_sample;
  described["constants"] = constants;
  described["guard"] = node->guard ? py::object(describe_edge(*node->guard, numbers)) : py::none();
  described["specs"] = specs;
  return described;
}

/// Each stage's kind, and the nodes of each step that it runs. Only a fused step has several.
py::list describe_stages(const Plan& plan, const NodeNumbers& numbers) {
  // By the numbers of `Plan::Stage::Kind`.
  constexpr std::array kKinds{"samples", "batch", "python", "gpu"};
  py::list stages;
  for (const Plan::Stage& stage : plan.stages) {
    py::list runs;
    for (const int run : stage.runs) {
      const std::vector<int>& parts = plan.steps[run].parts;
      py::list nodes;
      for (const int step : parts.empty() ? std::vector{run} : parts) {
        nodes.append(numbers.at(plan.steps[step].node.get()));
      }
      runs.append(nodes);
    }
    stages.append(py::make_tuple(kKinds.at(static_cast<size_t>(stage.kind)), runs));
  }
  return stages;
}

/// A plan knows more specs than the nodes do, since its readers have seen their data.
py::dict describe_with_plan(const Graph& graph, const Plan* plan) {
  NodeNumbers numbers;
  py::list nodes;
  for (const Graph::Entry& entry : graph.entries) {
    numbers.emplace(entry.node.get(), numbers.size());
    nodes.append(describe_node(entry.node, numbers));
  }
  py::dict described;
  described["nodes"] = nodes;
  described["outputs"] = describe_edges(graph.outputs, numbers);
  described["stages"] = py::none();
  if (plan == nullptr) {
    return described;
  }
  described["stages"] = describe_stages(*plan, numbers);
  for (const Plan::Step& step : plan->steps) {
    const py::list specs = nodes[numbers.at(step.node.get())]["specs"];
    for (int output = 0; output < step.node->output_count; ++output) {
      if (const std::optional<TensorSpec>& spec = plan->values[step.first_output + output].spec) {
        specs[output] = describe_spec(*spec);
      }
    }
  }
  return described;
}

/// Without `built`, and if `makes_plan`, it prepares the operators, but opens no GPU.
py::dict describe_graph(const PipelineDefinition& definition, const Pipeline* built,
                        bool makes_plan) {
  if (built != nullptr || !makes_plan) {
    return describe_with_plan(definition.graph,
                              built != nullptr ? &built->executor().plan() : nullptr);
  }
  std::optional<Plan> plan;
  interruptibly_without_gil([&] { plan.emplace(definition.graph); });
  return describe_with_plan(definition.graph, plan ? &*plan : nullptr);
}

py::dict class_names_by_node(const PipelineDefinition& definition, const Pipeline& built) {
  const Plan& plan = built.executor().plan();
  const std::vector<Graph::Entry>& entries = definition.graph.entries;
  py::dict found;
  for (const int reader : plan.readers) {
    const Plan::Step& step = plan.steps[reader];
    py::list names;
    for (const std::string& name : step.op->reader_arguments()->class_names) {
      names.append(decode(name));
    }
    const auto entry = std::ranges::find(entries, step.node, &Graph::Entry::node);
    found[py::int_(entry - entries.begin())] = names;
  }
  return found;
}

}  // namespace

void bind_graph_description(py::module_& module) {
  module.def("describe_graph", describe_graph);
  module.def("describe_output", describe_output);
  module.def("class_names_by_node", class_names_by_node);
}

}  // namespace stoker::python
