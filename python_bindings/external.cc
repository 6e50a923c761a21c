#include "external.h"

#include <stoker/pipeline/executor/executor.h>

namespace stoker::python {
namespace {

Holder<ExternalRequest> next_request(const Pipeline& pipeline, double seconds) {
  const auto patience =
      std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
  std::optional<ExternalRequest> request =
      made_without_gil([&] { return pipeline.executor().externals().next(patience); });
  return Holder<ExternalRequest>(request ? new ExternalRequest(*std::move(request)) : nullptr);
}

void answer(const Pipeline& pipeline, int64_t ticket, std::vector<TensorList> outputs,
            const std::vector<std::pair<int, py::str>>& bad_samples) {
  ExternalAnswer given{std::move(outputs)};
  for (const auto& [sample, reason] : bad_samples) {
    // The reason may hold a file name that is not UTF-8.
    given.bad_samples.emplace_back(sample,
                                   py::bytes(reason.attr("encode")("utf-8", "backslashreplace")));
  }
  pipeline.executor().externals().answer(ticket, std::move(given));
}

void fail(const Pipeline& pipeline, int64_t ticket, py::handle error) {
  pipeline.executor().externals().answer(
      ticket, {.error = std::make_exception_ptr(PythonException(error.ptr()))});
}

}  // namespace

void bind_externals(py::module_& module, py::class_<Pipeline, Holder<Pipeline>>& pipeline) {
  py::class_<ExternalRequest, Holder<ExternalRequest>>(module, "Request")
      .def_readonly("ticket", &ExternalRequest::ticket)
      .def_readonly("name", &ExternalRequest::name)
      .def_readonly("indices", &ExternalRequest::indices)
      .def_readonly("seeds", &ExternalRequest::seeds)
      .def_property_readonly("inputs", [](const ExternalRequest& self) { return self.inputs; });
  pipeline.def("next_request", next_request)
      .def("is_wanted",
           [](const Pipeline& self, int64_t ticket) {
             return self.executor().externals().is_wanted(ticket);
           })
      .def("answer", answer)
      .def("fail", fail);
}

}  // namespace stoker::python
