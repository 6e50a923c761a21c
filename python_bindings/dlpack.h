#pragma once

#include <Python.h>
#include <stoker/pipeline/strided_tensor.h>

namespace stoker::python {

/// A new DLPack capsule that shares the tensor's memory, or null with a Python error set. Its
/// consumer may release it on any thread.
PyObject* to_dlpack(const Tensor& tensor, bool versioned, bool is_copy);

/// Takes over a DLPack capsule of either kind, and views its memory. Needs the GIL.
StridedTensor from_dlpack(PyObject* capsule);

}  // namespace stoker::python
