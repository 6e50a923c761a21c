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
  return {pool != nullptr ? pool->acquire(bytes) : allocate_buffer(bytes), dtype, shape, layout};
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

Tensor Tensor::alias(int64_t offset, DType dtype, const Shape& shape, const Layout& layout) const {
  Tensor other(Buffer(memory_, memory_.get() + offset), dtype, shape, layout);
  other.source_ = source_;
  other.device_ = device_;
  other.read_only_ = read_only_;
  return other;
}

}  // namespace stoker
