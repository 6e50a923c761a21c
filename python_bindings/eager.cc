#include <stoker/operators/builtin.h>
#include <stoker/pipeline/eager/eager_call.h>
#include <stoker/pipeline/tensor_list.h>

#include <deque>

#include "bindings.h"
#include "devices.h"
#include "gil.h"

namespace stoker::python {
namespace {

using Samples = EagerCall::Samples;

/// `out` has a list for each output, of tensors that may be resized and views that may not.
py::tuple run(std::string_view name, std::vector<Samples> inputs, const py::dict& keywords,
              std::vector<std::pair<std::string, Samples>> per_sample_arguments,
              const py::list& out, std::string origin, bool keeps_channels_last,
              std::optional<uintptr_t> stream) {
  EagerCall call{&default_registry().find(name), std::move(origin), std::move(inputs),
                 to_arguments(keywords), std::move(per_sample_arguments)};
  call.keeps_channels_last = keeps_channels_last;
  if (stream) {
    call.stream = stream_at(*stream);
  }

  // The call works on copies, since Python may use the tensors while the GIL is released.
  std::deque<std::pair<py::object, Tensor>> resizable;
  for (const py::handle samples : out) {
    std::vector<Destination>& destinations = call.out.emplace_back();
    for (const py::handle sample : samples) {
      if (py::isinstance<Tensor>(sample)) {
        resizable.emplace_back(py::reinterpret_borrow<py::object>(sample),
                               sample.cast<const Tensor&>());
        destinations.emplace_back(resizable.back().second);
      } else {
        destinations.emplace_back(sample.cast<const StridedTensor&>());
      }
    }
  }

  EagerCall::Result result;
  without_gil([&] { result = call.run(); });
  for (auto& [object, tensor] : resizable) {
    object.cast<Tensor&>() = std::move(tensor);
  }
  py::list outputs;
  for (std::vector<Tensor>& samples : result.outputs) {
    outputs.append(TensorList(std::move(samples)));
  }
  return py::make_tuple(outputs, result.is_channels_last);
}

}  // namespace

void bind_eager(py::module_& module) { module.def("run_eagerly", run); }

}  // namespace stoker::python
