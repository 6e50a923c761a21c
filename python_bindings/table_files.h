#pragma once

#include "bindings.h"

namespace stoker::python {

/// What a reader that is written in Python shares with the native ones.
void bind_table_files(py::module_& module);

}  // namespace stoker::python
