#include "external.h"

#include <stoker/pipeline/executor/executor.h>

namespace stoker::python {
namespace {

Holder<ExternalRequest> next_request(ExternalQueue& queue, double seconds) {
  const auto patience =
      std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
  std::optional<ExternalRequest> request = made_without_gil([&] { return queue.next(patience); });
  return Holder<ExternalRequest>(request ? new ExternalRequest(*std::move(request)) : nullptr);
}

void answer(ExternalQueue& queue, int64_t ticket, std::vector<TensorList> outputs,
            const std::vector<std::pair<int, py::str>>& bad_samples) {
  ExternalAnswer given{std::move(outputs)};
  for (const auto& [sample, reason] : bad_samples) {
    // The reason may hold a file name that is not UTF-8.
    given.bad_samples.emplace_back(sample,
                                   py::bytes(reason.attr("encode")("utf-8", "backslashreplace")));
  }
  queue.answer(ticket, std::move(given));
}

void fail(ExternalQueue& queue, int64_t ticket, py::handle error, std::vector<TensorList> outputs) {
  queue.answer(ticket, {.outputs = std::move(outputs),
                        .error = std::make_exception_ptr(PythonException(error.ptr()))});
}

}  // namespace

void bind_externals(py::module_& module, py::class_<Pipeline, Holder<Pipeline>>& pipeline) {
  py::class_<ExternalRequest, Holder<ExternalRequest>>(module, "Request")
      .def_readonly("ticket", &ExternalRequest::ticket)
      .def_readonly("name", &ExternalRequest::name)
      .def_readonly("indices", &ExternalRequest::indices)
      .def_readonly("seeds", &ExternalRequest::seeds)
      .def_property_readonly("inputs", [](const ExternalRequest& self) { return self.inputs; });
  py::class_<ExternalQueue>(module, "Requests")
      .def("next_request", next_request)
      .def("is_wanted", &ExternalQueue::is_wanted)
      .def("answer", answer)
      .def("fail", fail, py::arg("ticket"), py::arg("error"), py::arg("outputs") = py::tuple());
  pipeline.def(
      "requests", [](const Pipeline& self) -> auto& { return self.executor().externals(); },
      py::return_value_policy::reference_internal);
}

}  // namespace stoker::python
