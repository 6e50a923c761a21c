#pragma once

#include <stoker/pipeline/pipeline.h>

#include "bindings.h"
#include "gil.h"

namespace stoker::python {

/// Adds the methods through which Python serves a pipeline's external operators.
void bind_externals(py::module_& module, py::class_<Pipeline, Holder<Pipeline>>& pipeline);

}  // namespace stoker::python
