#include <stoker/core/warning.h>
#include <stoker/pipeline/executor/delegate.h>
#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/executor/handover.h>
#include <stoker/pipeline/pipeline.h>
#include <stoker/pipeline/serialization.h>

#include "bindings.h"
#include "gil.h"

namespace stoker::python {
namespace {

Holder<Delegate> open_delegate(const PipelineDefinition& definition) {
  return made_without_gil(
      [&] { return Holder<Delegate>(new Delegate(definition.graph, definition.options)); });
}

/// Appends the result to `results`, even if it then throws the batch's error.
void make_for_trainer(Delegate& delegate, TensorList request, py::list results) {
  ExternalAnswer answer = made_without_gil([&] { return delegate.make(std::move(request)); });
  results.append(std::move(answer.outputs.front()));
  if (answer.error) {
    std::rethrow_exception(answer.error);
  }
}

/// The names of the external operators that a delegate would run. None if it would run nothing.
py::object delegated_externals(const Pipeline& pipeline) {
  const Plan& plan = pipeline.executor().plan();
  const std::span stages = std::span(plan.stages).first(delegated_stage_count(plan));
  if (stages.empty()) {
    return py::none();
  }
  py::list names;
  for (const Plan::Stage& stage : stages) {
    if (stage.kind == Plan::Stage::Kind::External) {
      names.append(decode(plan.steps[stage.steps.front()].node->name));
    }
  }
  return names;
}

}  // namespace

void bind_delegation(py::module_& module) {
  py::class_<Delegate, Holder<Delegate>>(module, "Delegate")
      .def(py::init(&open_delegate))
      .def("make", make_for_trainer)
      .def("requests", &Delegate::externals, py::return_value_policy::reference_internal)
      .def("close", [](Delegate& self) { without_gil([&] { self.close(); }); });
  module.def("delegated_externals", delegated_externals);
  module.def(
      "delegate",
      [](const Pipeline& pipeline, int depth) -> auto& {
        return pipeline.executor().delegate(depth);
      },
      py::return_value_policy::reference_internal);
  module.def("warn_later", [](const std::string& message) { warn({message}); });
}

}  // namespace stoker::python
