#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <stoker/pipeline/argument.h>

namespace stoker::python {

namespace py = pybind11;

void bind_errors(py::module_& module);
void bind_tensors(py::module_& module);
void bind_graph(py::module_& module);
void bind_eager(py::module_& module);
void bind_worker_side(py::module_& module);
void bind_workers(py::module_& module);
void bind_pipeline(py::module_& module);
void bind_loader(py::module_& module);
void bind_delegation(py::module_& module);
void bind_jpeg_index(py::module_& module);
void bind_tracing(py::module_& module);

/// Each value is a node, a tensor, bytes, or a list of bytes.
Arguments to_arguments(const py::dict& keywords);

inline std::vector<int64_t> as_vector(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// Decodes as `os.fsdecode` does, since the text may hold a file name that is not UTF-8.
inline py::str decode(const std::string& text) {
  PyObject* decoded = PyUnicode_DecodeFSDefaultAndSize(text.data(), py::ssize_t_cast(text.size()));
  if (decoded == nullptr) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::str>(decoded);
}

}  // namespace stoker::python
