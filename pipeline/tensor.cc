#include <stoker/kernels/convert/convert.h>
#include <stoker/pipeline/tensor.h>

#include <algorithm>

namespace stoker {

void check_layout(const Layout& layout, int rank) {
  require(layout.empty() || layout.size() == rank, "the layout ", layout, " names ", layout.size(),
          " axes, but the data has ", rank, "; give one letter per axis of a sample");
}

Tensor::Tensor(Buffer memory, DType dtype, const Shape& shape, const Layout& layout)
    : memory_(std::move(memory)), shape_(shape), dtype_(dtype) {
  set_layout(layout);
}

Tensor Tensor::allocate(DType dtype, const Shape& shape, const Layout& layout,
                        const BufferPool* pool) {
  const int64_t bytes = shape.volume() * size_of(dtype);
  Tensor tensor(pool != nullptr ? pool->acquire(bytes) : allocate_buffer(bytes), dtype, shape,
                layout);
  tensor.capacity_ = shape.volume();
  return tensor;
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

void Tensor::set_layout(const Layout& layout) {
  check_layout(layout, shape_.rank());
  layout_ = layout;
}

void Tensor::reserve(int64_t count, const BufferPool* pool) {
  require(is_resizable(),
          "the tensor is a view of other memory, so it cannot grow; make one with empty()");
  if (Shape{count}.volume() > capacity_) {
    Buffer larger = allocate(dtype_, {count}, {}, pool).memory_;
    std::ranges::copy(view().bytes(), larger.get());
    memory_ = std::move(larger);
    capacity_ = count;
  }
}

void Tensor::resize(const Shape& shape, const BufferPool* pool) {
  require(is_resizable(), "the tensor is a view of other memory, so it cannot be resized");
  if (shape.volume() > capacity_ || !has_memory()) {
    *this = allocate(dtype_, shape, {}, pool);
  }
  shape_ = shape;
  layout_ = {};
}

Tensor Tensor::to(Device device) const {
  require(device == device_, "cannot move a tensor to ", device,
          ": this build of Stoker has no GPU support");
  return *this;
}

Tensor Tensor::astype(DType dtype) const {
  if (dtype == dtype_) {
    return *this;
  }
  Tensor converted = allocate(dtype, shape_, layout_);
  kernels::convert(memory_.get(), dtype_, converted.memory_.get(), dtype, shape_.volume());
  converted.source_ = source_;
  return converted;
}

Tensor Tensor::alias(int64_t offset, DType dtype, const Shape& shape, const Layout& layout) const {
  Tensor other(Buffer(memory_, memory_.get() + offset), dtype, shape, layout);
  other.source_ = source_;
  other.device_ = device_;
  other.read_only_ = read_only_;
  return other;
}

}  // namespace stoker
