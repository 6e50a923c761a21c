#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/pipeline/gpu/gpu_call.h>
#include <stoker/pipeline/strided_tensor.h>

namespace stoker {

StridedTensor::StridedTensor(const Tensor& dense)
    : view(TensorView{dense.memory().get(), dense.dtype(), dense.shape()}),
      layout(dense.layout()),
      device(dense.device()),
      is_read_only(dense.is_read_only()),
      owner(dense.memory()),
      source(dense.source()) {}

StridedTensor::StridedTensor(const StridedView& borrowed, const Layout& names)
    : StridedTensor(MutableStridedView(const_cast<std::byte*>(borrowed.data), borrowed.dtype,
                                       borrowed.shape, borrowed.strides),
                    names) {
  is_read_only = true;
}

StridedTensor::StridedTensor(const MutableStridedView& borrowed, const Layout& names)
    : view(borrowed), layout(names) {
  require(view.strides.rank() == view.shape.rank(), "the shape ", view.shape,
          " needs one stride per axis, but the strides are ", view.strides);
  check_layout(layout, view.shape.rank());
}

bool StridedTensor::is_dense() const {
  if (view.shape.volume() == 0) {
    return true;
  }
  const Strides dense = dense_strides(view.shape, size_of(view.dtype));
  for (int axis = 0; axis < dense.rank(); ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] != dense[axis]) {
      return false;
    }
  }
  return reinterpret_cast<uintptr_t>(view.data) % size_of(view.dtype) == 0;
}

Tensor StridedTensor::to_dense(const BufferPool* pool) const {
  std::vector<kernels::CopyTask> copies;
  if (device.is_gpu() && !(is_dense() && view.data != nullptr)) {
    GpuCall call(device);
    call.use(owner);
    Tensor dense = to_dense(&call.gpu().device_buffers(), copies);
    kernels::run(call.gpu(), copies);
    BufferPool::publish(dense.memory(), call.finish());
    return dense;
  }
  Tensor dense = to_dense(pool, copies);
  for (const kernels::CopyTask& task : copies) {
    kernels::copy(task.in, task.out);
  }
  return dense;
}

Tensor StridedTensor::to_dense(const BufferPool* pool,
                               std::vector<kernels::CopyTask>& copies) const {
  Tensor dense;
  if (is_dense() && view.data != nullptr) {
    dense = Tensor(Buffer(owner, view.data), view.dtype, view.shape, layout, device);
    if (is_read_only) {
      dense.set_read_only();
    }
  } else {
    dense = Tensor::allocate(view.dtype, view.shape, layout, pool);
    copies.push_back({view, dense.mutable_view()});
  }
  dense.set_source(source);
  return dense;
}

StridedTensor StridedTensor::permuted(const Shape& order) const {
  StridedTensor result = *this;
  std::string names;
  for (int axis = 0; axis < order.rank(); ++axis) {
    const int from = static_cast<int>(order[axis]);
    result.view.shape[axis] = view.shape[from];
    result.view.strides[axis] = view.strides[from];
    names.append(layout.empty() ? 0 : 1, layout[from]);
  }
  result.layout = Layout(names);
  return result;
}

}  // namespace stoker
