#include <pybind11/numpy.h>
#include <stoker/pipeline/tensor_list.h>

#include "bindings.h"
#include "dlpack.h"
#include "gil.h"

namespace stoker::python {
namespace {

std::vector<int64_t> as_vector(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// Shares the memory of an array whose elements the caller has found to be of `dtype`.
StridedTensor from_array(const py::array& array, int dtype) {
  StridedTensor tensor(StridedView(static_cast<const std::byte*>(array.data()),
                                   static_cast<DType>(dtype),
                                   Shape(std::span(array.shape(), array.ndim())),
                                   Strides(std::span(array.strides(), array.ndim()))));
  tensor.is_read_only = !array.writeable();
  tensor.owner = share(array.ptr());
  return tensor;
}

Tensor to_dense(const StridedTensor& tensor) {
  if (tensor.is_dense()) {
    return tensor.to_dense();
  }
  Tensor copy;
  without_gil([&] { copy = tensor.to_dense(); });
  return copy;
}

/// `Batch` is a `Tensor` or a `TensorList`. It is taken by value, since another thread may change
/// the original once the GIL is released.
template <class Batch>
Batch astype(Batch data, int dtype) {
  without_gil([&] { data = data.astype(static_cast<DType>(dtype)); });
  return data;
}

py::buffer_info describe_buffer(const Tensor& tensor) {
  if (tensor.device().is_gpu()) {
    throw py::buffer_error(concat("the tensor is on ", tensor.device(), "; call as_cpu() first"));
  }
  constexpr std::string_view kFormats = "BHILbhilefd?";  // By dtype number.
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

void bind_tensor(py::module_& module) {
  py::class_<Tensor, Holder<Tensor>>(module, "Tensor", py::buffer_protocol())
      .def(py::init<const Tensor&>())
      .def_buffer(describe_buffer)
      .def_static("_empty", [](int dtype) { return Tensor::empty(static_cast<DType>(dtype)); })
      .def("_capacity", &Tensor::capacity)
      .def("_reserve", [](Tensor& self, int64_t count) { self.reserve(count); })
      .def("_resize",
           [](Tensor& self, const std::vector<int64_t>& shape) { self.resize(Shape(shape)); })
      .def("_astype", astype<Tensor>)
      .def("_dtype", [](const Tensor& self) { return static_cast<int>(self.dtype()); })
      .def("_shape", [](const Tensor& self) { return as_vector(self.shape()); })
      .def("_layout", [](const Tensor& self) { return self.layout().names(); })
      .def("_set_layout", [](Tensor& self, std::string_view names) { self.set_layout(names); })
      .def("_source",
           [](const Tensor& self) { return decode(self.source() ? *self.source() : ""); })
      .def("_is_read_only", &Tensor::is_read_only)
      .def("_address",
           [](const Tensor& self) { return reinterpret_cast<uintptr_t>(self.memory().get()); })
      .def("_to_dlpack", [](const Tensor& self, bool versioned, bool copy) {
        PyObject* capsule = to_dlpack(copy ? Tensor::copy_of(self.view()) : self, versioned, copy);
        if (capsule == nullptr) {
          throw py::error_already_set();
        }
        return py::reinterpret_steal<py::object>(capsule);
      });
}

void bind_strided_tensor(py::module_& module) {
  py::class_<StridedTensor, Holder<StridedTensor>>(module, "StridedTensor")
      .def(py::init<const Tensor&>())
      .def_static("from_array", from_array)
      .def_static("from_dlpack", [](py::handle capsule) { return from_dlpack(capsule.ptr()); })
      .def_readwrite("is_read_only", &StridedTensor::is_read_only)
      .def("rank", [](const StridedTensor& self) { return self.view.shape.rank(); })
      .def("set_layout",
           [](StridedTensor& self, std::string_view names) {
             check_layout(names, self.view.shape.rank());
             self.layout = names;
           })
      .def("to_dense", to_dense);
}

void bind_tensor_list(py::module_& module) {
  py::class_<TensorList, Holder<TensorList>>(module, "TensorList")
      .def(py::init<std::vector<Tensor>>())
      .def_static("split", [](const Tensor& batch) { return TensorList::split(batch); })
      .def("copy", [](const TensorList& self) { return self; })
      .def("size", &TensorList::size)
      .def("rank", &TensorList::rank)
      .def("dtype", [](const TensorList& self) { return static_cast<int>(self.dtype()); })
      .def("layout", [](const TensorList& self) { return self.layout().names(); })
      .def("set_layout", [](TensorList& self, std::string_view names) { self.set_layout(names); })
      .def("astype", astype<TensorList>)
      .def("to_host",
           [](TensorList self) {
             without_gil([&] { self = self.to({}); });
             return self;
           })
      .def("is_uniform", &TensorList::is_uniform)
      .def("sample",
           [](const TensorList& self, int index) {
             if (index < 0 || index >= self.size()) {
               throw py::index_error();
             }
             return self[index];
           })
      .def("as_tensor", [](const TensorList& self) {
        if (self.is_contiguous()) {
          return self.as_tensor();
        }
        // Another thread may change the layout once the GIL is released.
        const TensorList samples = self;  // NOLINT(performance-unnecessary-copy-initialization)
        Tensor gathered;
        without_gil([&] { gathered = samples.as_tensor(); });
        return gathered;
      });
}

}  // namespace

void bind_tensors(py::module_& module) {
  bind_tensor(module);
  bind_strided_tensor(module);
  bind_tensor_list(module);
  module.def("system_allocation_count", system_allocation_count);
}

}  // namespace stoker::python
