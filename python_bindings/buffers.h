#pragma once

#include "bindings.h"

// Python's buffer protocol for tensors.

namespace stoker::python {

/// Throws `BufferError` for a tensor on a GPU, or of a dtype that a buffer cannot hold.
py::buffer_info describe_buffer(const Tensor& tensor);

/// Makes each buffer of `type` belong to another tensor that shares the memory, since resizing the
/// original would otherwise free it under the buffer.
void make_buffers_own_memory(PyHeapTypeObject* type);

/// Whether it is on the host, and NumPy has its dtype.
bool fits_numpy(const Tensor& tensor);
/// An array that shares the memory of such a tensor. It is quicker than the buffer protocol.
py::object to_numpy(const Tensor& tensor);

}  // namespace stoker::python
