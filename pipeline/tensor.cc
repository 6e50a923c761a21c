#include <stoker/pipeline/gpu/gpu_call.h>
#include <stoker/pipeline/tensor.h>
#include <stoker/pipeline/tensor_list.h>

#include <algorithm>

namespace stoker {

namespace {

/// A batch of one, with one axis, since a tensor may have more than a sample can.
TensorList flat_batch(const Tensor& tensor) {
  return TensorList({tensor.alias(0, tensor.dtype(), {tensor.shape().volume()}, {})});
}

}  // namespace

void check_layout(const Layout& layout, int rank) {
  require(layout.empty() || layout.size() == rank, "the layout ", layout, " names ", layout.size(),
          " axes, but the data has ", rank, "; give one letter per axis of a sample");
}

Tensor::Tensor(Buffer memory, DType dtype, const Shape& shape, const Layout& layout, Device device)
    : memory_(std::move(memory)), shape_(shape), device_(device), dtype_(dtype) {
  set_layout(layout);
}

Tensor Tensor::allocate(DType dtype, const Shape& shape, const Layout& layout,
                        const BufferPool* pool) {
  const int64_t bytes = shape.volume() * size_of(dtype);
  Tensor tensor(pool != nullptr ? pool->acquire(bytes) : allocate_buffer(bytes), dtype, shape,
                layout, pool != nullptr ? pool->device() : Device{});
  tensor.capacity_ = shape.volume();
  return tensor;
}

Tensor Tensor::empty(DType dtype, Device device) {
  return Tensor(nullptr, dtype, {0}, {}, device).allocate_storage({0}, nullptr);
}

Tensor Tensor::copy_of(const ConstTensorView& values, const Layout& layout) {
  Tensor copy = allocate(values.dtype, values.shape, layout);
  std::ranges::copy(values.bytes(), copy.memory_.get());
  return copy;
}

TensorView Tensor::mutable_view() const {
  require(!read_only_, "the tensor borrows read-only memory; copy it before writing");
  return {memory_.get(), dtype_, shape_};
}

void Tensor::wait() const {
  if (const GpuEventPtr ready = BufferPool::ready_event(memory_)) {
    ready->wait();
  }
}

void Tensor::order_before(GpuStream stream) const {
  if (device_.is_gpu()) {
    GpuDevice::at(device_.index).order_after(stream, BufferPool::ready_event(memory_));
  }
}

void Tensor::set_layout(const Layout& layout) {
  check_layout(layout, shape_.rank());
  layout_ = layout;
}

void Tensor::reserve(int64_t count, const BufferPool* pool) {
  require(is_resizable(),
          "the tensor is a view of other memory, so it cannot grow; make one with empty()");
  if (Shape{count}.volume() > capacity_) {
    Buffer larger = allocate_storage({count}, pool).memory_;
    if (device_.is_gpu()) {
      GpuCall call(device_);
      call.use(memory_);
      call.gpu().copy(larger.get(), memory_.get(), view().size_bytes());
      call.finish();
    } else {
      std::ranges::copy(view().bytes(), larger.get());
    }
    memory_ = std::move(larger);
    capacity_ = count;
  }
}

void Tensor::resize(const Shape& shape, const BufferPool* pool) {
  require(is_resizable(), "the tensor is a view of other memory, so it cannot be resized");
  if (shape.volume() > capacity_ || !has_memory()) {
    *this = allocate_storage(shape, pool);
  }
  shape_ = shape;
  layout_ = {};
}

Tensor Tensor::to(Device device) const {
  return device == device_ ? *this : own_result(flat_batch(*this).to(device));
}

Tensor Tensor::astype(DType dtype) const {
  return dtype == dtype_ ? *this : own_result(flat_batch(*this).astype(dtype));
}

Tensor Tensor::alias(int64_t offset, DType dtype, const Shape& shape, const Layout& layout) const {
  Tensor other(Buffer(memory_, memory_.get() + offset), dtype, shape, layout, device_);
  other.source_ = source_;
  other.read_only_ = read_only_;
  return other;
}

Tensor Tensor::moved_to(Buffer memory, Device device) const {
  Tensor other(std::move(memory), dtype_, shape_, layout_, device);
  other.source_ = source_;
  return other;
}

Tensor Tensor::allocate_storage(const Shape& shape, const BufferPool* pool) const {
  if (!device_.is_gpu()) {
    return allocate(dtype_, shape, {}, pool);
  }
  const GpuContext& gpu = shared_gpu(device_.index);
  Tensor tensor = allocate(dtype_, shape, {}, &gpu.device_buffers());
  // Its last use may still be queued.
  BufferPool::publish(tensor.memory_, gpu.record());
  return tensor;
}

Tensor Tensor::own_result(const TensorList& flat) const {
  Tensor result = flat[0].alias(0, flat.dtype(), shape_, layout_);
  result.capacity_ = shape_.volume();
  return result;
}

}  // namespace stoker
