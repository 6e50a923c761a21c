#include <pybind11/numpy.h>
#include <stoker/pipeline/tensor_list.h>
#include <stoker/scratchpad/gpu/gpu_device.h>

#include "bindings.h"
#include "buffers.h"
#include "devices.h"
#include "dlpack.h"
#include "gil.h"

namespace stoker::python {
namespace {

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

/// Shares the memory that the `__cuda_array_interface__` of `owner` describes.
StridedTensor from_gpu_address(py::handle owner, uintptr_t address, int dtype_number,
                               const std::vector<int64_t>& extents,
                               const std::optional<std::vector<int64_t>>& strides) {
  const auto dtype = static_cast<DType>(dtype_number);
  const Shape shape(extents);
  StridedTensor tensor(
      StridedView(pointer_at(address), dtype, shape,
                  strides ? Strides(*strides) : dense_strides(shape, size_of(dtype))));
  tensor.device = made_without_gil([&] { return gpu_holding(tensor.view); });
  tensor.owner = share(owner.ptr());
  return tensor;
}

Tensor to_dense(const StridedTensor& tensor) {
  const auto make = [&] { return tensor.to_dense(); };
  return tensor.is_dense() && tensor.view.shape.volume() > 0 ? make() : made_without_gil(make);
}

// `Batch` is a `Tensor` or a `TensorList`. What is used without the GIL is taken by value, since
// another thread may change the original.

template <class Batch>
Batch astype(Batch data, int dtype) {
  without_gil([&] { data = data.astype(static_cast<DType>(dtype)); });
  return data;
}

template <class Batch>
Batch to(Batch data, GpuIndex index) {
  without_gil([&] { data = data.to(device_at(index)); });
  return data;
}

template <class Batch>
GpuIndex gpu_index(const Batch& data) {
  return index_of(data.device());
}

/// Runs `work` on a copy that then replaces `tensor`. On a GPU, that is without the GIL.
void update(Tensor& tensor, FunctionRef<void(Tensor&)> work) {
  if (!tensor.device().is_gpu()) {
    work(tensor);
    return;
  }
  Tensor copy = tensor;
  without_gil([&] { work(copy); });
  tensor = std::move(copy);
}

/// Makes `tensor` a view of its elements with another shape, and no layout.
void reshape(Tensor& tensor, const std::vector<int64_t>& extents) {
  const Shape shape(extents);
  require(shape.volume() == tensor.shape().volume(), "cannot give a tensor of shape ",
          tensor.shape(), " the shape ", shape);
  tensor = tensor.alias(0, tensor.dtype(), shape, {});
}

Tensor as_tensor(TensorList batch) {
  const auto make = [&] { return batch.as_tensor(); };
  return batch.is_contiguous() ? make() : made_without_gil(make);
}

Tensor as_reshaped_tensor(TensorList batch, const std::vector<int64_t>& extents) {
  const Shape shape(extents);
  const int64_t count = batch.size_bytes() / size_of(batch.dtype());
  require(shape.volume() == count, "the batch has ", count, " elements, but the shape ", shape,
          " has ", shape.volume());
  if (!batch.is_contiguous()) {
    without_gil([&] { batch = batch.clone(); });
  }
  Tensor tensor = batch[0].alias(0, batch.dtype(), shape, {});
  tensor.set_source(nullptr);
  return tensor;
}

/// A consumer on a GPU may use the capsule's memory on `stream` at once.
py::object export_capsule(Tensor tensor, bool versioned, bool copy,
                          std::optional<uintptr_t> stream) {
  if (copy) {
    without_gil([&] { tensor = copy_of(tensor); });
  }
  if (stream) {
    order_before(tensor, stream_at(*stream));
  }
  PyObject* capsule = to_dlpack(tensor, versioned, copy);
  if (capsule == nullptr) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::object>(capsule);
}

void bind_tensor(py::module_& module) {
  py::class_<Tensor, Holder<Tensor>>(module, "Tensor", py::buffer_protocol(),
                                     py::custom_type_setup(make_buffers_own_memory))
      .def(py::init<const Tensor&>())
      .def_buffer(describe_buffer)
      .def_static("_empty",
                  [](int dtype, GpuIndex index) {
                    const auto make = [&] {
                      return Tensor::empty(static_cast<DType>(dtype), device_at(index));
                    };
                    return index ? made_without_gil(make) : make();
                  })
      .def("_capacity", &Tensor::capacity)
      .def("_reserve",
           [](Tensor& self, int64_t count) {
             update(self, [&](Tensor& tensor) { tensor.reserve(count); });
           })
      .def("_resize",
           [](Tensor& self, const std::vector<int64_t>& shape) {
             update(self, [&](Tensor& tensor) { tensor.resize(Shape(shape)); });
           })
      .def("_reshape", reshape)
      .def("_astype", astype<Tensor>)
      .def("_to", to<Tensor>)
      .def("_gpu_index", gpu_index<Tensor>)
      .def("_wait", [](Tensor self) { without_gil([&] { wait_for(self); }); })
      .def("_copy_out",
           [](Tensor self, uintptr_t address, uintptr_t stream, bool waits) {
             without_gil([&] { copy_out(self, pointer_at(address), stream_at(stream), waits); });
           })
      .def("_is_borrowed", [](const Tensor& self) { return is_shared_reference(self.memory()); })
      .def("_dtype", [](const Tensor& self) { return static_cast<int>(self.dtype()); })
      .def("_shape", [](const Tensor& self) { return as_vector(self.shape()); })
      .def("_layout", [](const Tensor& self) { return self.layout().names(); })
      .def("_set_layout", [](Tensor& self, std::string_view names) { self.set_layout(names); })
      .def("_source",
           [](const Tensor& self) { return decode(self.source() ? *self.source() : ""); })
      .def("_is_read_only", &Tensor::is_read_only)
      .def("_address",
           [](const Tensor& self) { return reinterpret_cast<uintptr_t>(self.memory().get()); })
      .def("_to_dlpack", export_capsule);
}

void bind_strided_tensor(py::module_& module) {
  py::class_<StridedTensor, Holder<StridedTensor>>(module, "StridedTensor")
      .def(py::init<const Tensor&>())
      .def_static("from_array", from_array)
      .def_static("from_dlpack", [](py::handle capsule) { return from_dlpack(capsule.ptr()); })
      .def_static("from_gpu_address", from_gpu_address)
      .def("gpu_index", [](const StridedTensor& self) { return index_of(self.device); })
      .def("read_after", [](const StridedTensor& self,
                            uintptr_t stream) { import_after(self, stream_at(stream)); })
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
      .def("to", to<TensorList>)
      .def("gpu_index", gpu_index<TensorList>)
      .def("order_before",
           [](const TensorList& self, uintptr_t stream) { self.order_before(stream_at(stream)); })
      .def("is_contiguous", &TensorList::is_contiguous)
      .def("is_uniform", &TensorList::is_uniform)
      .def("sample",
           [](const TensorList& self, int index) {
             if (index < 0 || index >= self.size()) {
               throw py::index_error();
             }
             return self[index];
           })
      .def("as_tensor", as_tensor)
      .def("as_reshaped_tensor", as_reshaped_tensor);
}

}  // namespace

void bind_tensors(py::module_& module) {
  bind_tensor(module);
  bind_strided_tensor(module);
  bind_tensor_list(module);
  module.def("system_allocation_count", system_allocation_count);
  module.def("gpu_count", [] { return made_without_gil(GpuDevice::count); });
  module.def("current_gpu", [] { return made_without_gil(GpuDevice::current); });
  module.def("import_stream", [](int index) {
    return reinterpret_cast<uintptr_t>(
        made_without_gil([&] { return import_stream(index); }).handle);
  });
}

}  // namespace stoker::python
