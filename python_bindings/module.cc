#include "bindings.h"
#include "graph_description.h"
#include "table_files.h"

PYBIND11_MODULE(_native, module) {
  module.doc() = "The compiled part of Stoker. Its interface is private to the stoker package.";
  stoker::python::bind_errors(module);
  stoker::python::bind_tensors(module);
  stoker::python::bind_graph(module);
  stoker::python::bind_eager(module);
  stoker::python::bind_pipeline(module);
  stoker::python::bind_delegation(module);
  stoker::python::bind_worker_side(module);
  stoker::python::bind_workers(module);
  stoker::python::bind_jpeg_index(module);
  stoker::python::bind_table_files(module);
  stoker::python::bind_tracing(module);
  stoker::python::bind_graph_description(module);
}
