#pragma once

#include "bindings.h"

namespace stoker::python {

/// Gives Python a graph's nodes and its plan's stages as plain data, from which to draw them.
void bind_graph_description(py::module_& module);

}  // namespace stoker::python
