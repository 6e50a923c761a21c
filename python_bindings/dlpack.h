#pragma once

#include <Python.h>
#include <stoker/pipeline/tensor.h>

namespace stoker::python {

/// A new DLPack capsule that shares the tensor's memory, or null with a Python error set. Its
/// consumer may release it on any thread.
PyObject* to_dlpack(const Tensor& tensor, bool versioned, bool is_copy);

}  // namespace stoker::python
