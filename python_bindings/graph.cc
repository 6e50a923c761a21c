#include <stoker/operators/builtin.h>
#include <stoker/operators/math/literals.h>
#include <stoker/operators/plugins/library.h>
#include <stoker/operators/plugins/shared_object.h>
#include <stoker/pipeline/eager/eager_call.h>
#include <stoker/pipeline/gpu_decoding.h>
#include <stoker/pipeline/node.h>
#include <stoker/pipeline/transfer.h>

#include "bindings.h"

namespace stoker::python {
namespace {

ArgumentValue to_argument(py::handle value) {
  if (py::isinstance<DataNode>(value)) {
    return value.cast<DataNode>();
  }
  if (py::isinstance<Tensor>(value)) {
    // A copy, so that changing the array later does not change the graph.
    const auto& tensor = value.cast<const Tensor&>();
    return tensor.device().is_gpu() ? tensor : Tensor::copy_of(tensor.view());
  }
  if (py::isinstance<py::bytes>(value)) {
    return value.cast<std::string>();
  }
  return Constant(value.cast<std::vector<std::string>>());
}

std::vector<DataNode> call(std::string_view name, std::vector<DataNode> inputs,
                           const py::dict& keywords, std::string origin,
                           const DataNode* draws_like) {
  return make_node(default_registry().find(name), std::move(inputs), to_arguments(keywords),
                   std::move(origin),
                   draws_like != nullptr ? draws_like->producer().get() : nullptr);
}

/// The same value, as the operator that computed it gave it.
DataNode before_transfers(DataNode data) {
  while (data.producer()->schema == &upload_schema() ||
         data.producer()->schema == &download_schema() ||
         data.producer()->schema == &unpack_schema()) {
    data = DataNode(data.producer()->inputs[0]);
  }
  return data;
}

py::dict literal_arguments(const std::map<int, Tensor>& numbers) {
  operators::LiteralArguments arguments;
  for (const auto& [position, number] : numbers) {
    arguments.add(position, number.view());
  }
  return py::dict(py::arg("literals") = arguments.literals,
                  py::arg("literals_fit") = arguments.literals_fit);
}

py::list describe_ports(const std::vector<PortSchema>& ports) {
  py::list described;
  for (const PortSchema& port : ports) {
    described.append(py::make_tuple(port.name, port.doc));
  }
  return described;
}

py::dict describe_argument(const ArgumentSchema& argument) {
  constexpr const char* kKinds[] = {"bool", "int", "float", "str", "str", "enum", "array"};
  py::list choices;
  for (const EnumName& choice : argument.type.choices) {
    choices.append(choice.name);
  }
  py::dict described;
  described["name"] = argument.name;
  described["doc"] = argument.doc;
  described["kind"] = kKinds[static_cast<int>(argument.type.kind)];
  described["is_list"] = argument.type.is_list;
  described["is_per_sample"] = argument.bind != nullptr;
  described["choices"] = choices;
  described["default"] = argument.default_literal;
  return described;
}

py::dict describe_operator(const OperatorSchema& schema) {
  py::list arguments;
  for (const ArgumentSchema& argument : schema.arguments) {
    arguments.append(describe_argument(argument));
  }
  py::dict described;
  described["name"] = schema.name;
  described["doc"] = schema.doc;
  described["inputs"] = describe_ports(schema.inputs);
  described["outputs"] = describe_ports(schema.outputs);
  described["min_inputs"] = schema.min_inputs;
  described["max_inputs"] = schema.max_inputs;
  described["arguments"] = arguments;
  described["hints"] = schema.hints;
  described["aliases"] = schema.aliases;
  described["runs_on_gpu"] = schema.runs_on_gpu;
  described["allows_mixed"] = schema.allows_mixed;
  described["is_random"] = schema.is_random;
  described["is_stateless"] = EagerCall::can_run(schema);
  return described;
}

py::list describe_plugin(const std::string& path, bool has_global_symbols) {
  const Registry& offered = operators::open_plugin(path, has_global_symbols);
  py::list described;
  for (const std::string& name : offered.names()) {
    described.append(describe_operator(offered.find(name)));
  }
  return described;
}

}  // namespace

Arguments to_arguments(const py::dict& keywords) {
  Arguments arguments;
  for (const auto& [keyword, value] : keywords) {
    arguments.push_back({keyword.cast<std::string>(), to_argument(value)});
  }
  return arguments;
}

void bind_graph(py::module_& module) {
  py::class_<DataNode>(module, "DataNode")
      .def("is_on_gpu", &DataNode::is_on_gpu)
      .def("upload", upload)
      .def("download", download)
      .def("before_transfers", before_transfers)
      .def("name", [](const DataNode& self) { return decode(self.producer()->name); })
      .def("label", [](const DataNode& self) { return decode(self.producer()->label()); })
      .def("is_preserved", [](const DataNode& self) { return self.producer()->preserve; });
  module.def("call", call);
  module.def("literal_arguments", literal_arguments);
  module.def("operator_names", [] { return default_registry().names(); });
  module.def("describe_operator", [](std::string_view name) {
    return describe_operator(default_registry().find(name));
  });
  module.def("open_plugin", describe_plugin);
  module.def("load_plugin", load_plugin);
  module.def("library_path", [] { return decode(operators::own_library_path()); });
}

}  // namespace stoker::python
