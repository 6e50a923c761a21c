#include "buffers.h"

#include <pybind11/numpy.h>

#include "gil.h"

namespace stoker::python {
namespace {

constexpr std::string_view kFormats = "BHILbhilefd?";  // By dtype number.
constexpr std::array kNumpyTypes{2, 4, 6, 8, 1, 3, 5, 7, 23, 11, 12, 0};
static_assert(kNumpyTypes.size() == kFormats.size());

}  // namespace

bool fits_numpy(const Tensor& tensor) {
  return !tensor.device().is_gpu() && static_cast<size_t>(tensor.dtype()) < kNumpyTypes.size();
}

py::object to_numpy(const Tensor& tensor) {
  const py::capsule owner(new Buffer(tensor.memory()), [](void* memory) {
    DeleteAndRelease<Buffer>()(static_cast<Buffer*>(memory));
  });
  py::array array(py::dtype(kNumpyTypes.at(static_cast<size_t>(tensor.dtype()))),
                  as_vector(tensor.shape()), tensor.memory().get(), owner);
  if (tensor.is_read_only()) {
    array.attr("setflags")(false);
  }
  return array;
}

py::buffer_info describe_buffer(const Tensor& tensor) {
  if (tensor.device().is_gpu()) {
    throw py::buffer_error(concat("the tensor is on ", tensor.device(), "; call as_cpu() first"));
  }
  const auto number = static_cast<size_t>(tensor.dtype());
  if (number >= kFormats.size()) {
    throw py::buffer_error(concat("a Python buffer cannot hold ", tensor.dtype()));
  }
  const int64_t element_size = size_of(tensor.dtype());
  return {tensor.memory().get(),
          element_size,
          std::string(1, kFormats[number]),
          tensor.shape().rank(),
          as_vector(tensor.shape()),
          as_vector(dense_strides(tensor.shape(), element_size)),
          tensor.is_read_only()};
}

void make_buffers_own_memory(PyHeapTypeObject* type) {
  static const getbufferproc fill_buffer = type->as_buffer.bf_getbuffer;
  type->as_buffer.bf_getbuffer = [](PyObject* self, Py_buffer* buffer, int flags) {
    try {
      const py::object owner = py::cast(Tensor(py::handle(self).cast<const Tensor&>()));
      return fill_buffer(owner.ptr(), buffer, flags);
    } catch (const std::exception& error) {
      buffer->obj = nullptr;
      PyErr_SetString(PyExc_BufferError, error.what());
      return -1;
    }
  };
}

}  // namespace stoker::python
