#include <stoker/pipeline/tensor_list.h>
#include <stoker/scratchpad/gpu/gpu_device.h>

#include <algorithm>

namespace stoker {
namespace {

void check_alike(const Tensor& first, const Tensor& other, int index) {
  const auto check = [&](const char* property, const auto& expected, const auto& found) {
    require(expected == found, "all samples of a batch must have one ", property,
            ", but sample 0 has ", expected, " and sample ", index, " has ", found);
  };
  check("dtype", first.dtype(), other.dtype());
  check("number of axes", first.shape().rank(), other.shape().rank());
  check("layout", first.layout(), other.layout());
  check("device", first.device(), other.device());
}

}  // namespace

TensorList::TensorList(std::vector<Tensor> samples, std::optional<BufferPool> pool)
    : samples_(std::move(samples)), pool_(std::move(pool)) {
  require(!samples_.empty(), "a batch needs at least one sample");
  const Tensor& first = samples_.front();
  spec_ = {first.dtype(), first.shape(), first.layout()};
  device_ = first.device();
  require(rank() <= kMaxRank, "a sample has ", rank(), " axes, but at most ", kMaxRank,
          " are supported; merge some of them");
  for (int index = 1; index < size(); ++index) {
    check_alike(first, samples_[index], index);
    for (int axis = 0; axis < rank(); ++axis) {
      if (samples_[index].shape()[axis] != spec_.shape[axis]) {
        spec_.shape[axis] = kUnknownExtent;
      }
    }
  }
}

TensorList TensorList::split(const Tensor& batch, const Layout& layout) {
  const int rank = batch.shape().rank();
  require(rank > 0, "a batch given as one array needs a first axis that counts its samples");
  const Shape shape = batch.shape().slice(1, rank);
  const int64_t bytes = shape.volume() * size_of(batch.dtype());
  std::vector<Tensor> samples;
  samples.reserve(batch.shape()[0]);
  for (int64_t index = 0; index < batch.shape()[0]; ++index) {
    samples.push_back(batch.alias(index * bytes, batch.dtype(), shape, layout));
  }
  return TensorList(std::move(samples));
}

TensorList TensorList::allocate(DType dtype, std::span<const Shape> shapes, const Layout& layout,
                                std::optional<BufferPool> pool) {
  const Tensor whole = Tensor::allocate(dtype, {total_volume(shapes)}, {}, pool ? &*pool : nullptr);
  TensorList list = divide(whole, shapes, layout);
  list.pool_ = std::move(pool);
  return list;
}

TensorList TensorList::divide(const Tensor& whole, std::span<const Shape> shapes,
                              const Layout& layout) {
  std::vector<Tensor> samples;
  samples.reserve(shapes.size());
  int64_t offset = 0;
  for (const Shape& shape : shapes) {
    samples.push_back(whole.alias(offset, whole.dtype(), shape, layout));
    offset += shape.volume() * size_of(whole.dtype());
  }
  return TensorList(std::move(samples));
}

TensorList TensorList::allocate_like(DType dtype, std::optional<BufferPool> pool) const {
  std::vector<Shape> shapes;
  shapes.reserve(samples_.size());
  for (const Tensor& sample : samples_) {
    shapes.push_back(sample.shape());
  }
  TensorList list = allocate(dtype, shapes, layout(), std::move(pool));
  for (int index = 0; index < size(); ++index) {
    list.samples_[index].set_source(samples_[index].source());
  }
  return list;
}

int64_t TensorList::size_bytes() const {
  int64_t bytes = 0;
  for (const Tensor& sample : samples_) {
    bytes += sample.view().size_bytes();
  }
  return bytes;
}

void TensorList::wait() const {
  for (const GpuEventPtr& event : ready_events()) {
    event->wait();
  }
}

void TensorList::order_before(GpuStream stream) const {
  if (device_.is_gpu()) {
    for (const GpuEventPtr& event : ready_events()) {
      GpuDevice::at(device_.index).order_after(stream, event);
    }
  }
}

std::vector<GpuEventPtr> TensorList::ready_events() const {
  std::vector<GpuEventPtr> events;
  for (int index = 0; index < size(); ++index) {
    const Buffer& memory = samples_[index].memory();
    if (index == 0 || !have_one_owner(memory, samples_[index - 1].memory())) {
      if (GpuEventPtr event = BufferPool::ready_event(memory)) {
        events.push_back(std::move(event));
      }
    }
  }
  return events;
}

void TensorList::set_layout(const Layout& layout) {
  check_layout(layout, rank());
  spec_.layout = layout;
  for (Tensor& sample : samples_) {
    sample.set_layout(layout);
  }
}

bool TensorList::is_contiguous() const {
  const auto has_gap = [](const Tensor& sample, const Tensor& next) {
    return !lies_at(next.memory(), sample.memory(), sample.view().size_bytes());
  };
  return std::ranges::adjacent_find(samples_, has_gap) == samples_.end();
}

Tensor TensorList::as_tensor() const {
  require(size() > 0, "the batch has no samples");
  for (int index = 1; !is_uniform() && index < size(); ++index) {
    require(samples_[index].shape() == samples_[0].shape(),
            "the batch is not one tensor, since sample 0 has the shape ", samples_[0].shape(),
            " and sample ", index, " has ", samples_[index].shape(),
            "; resize, crop or pad the samples to one shape, or take them one by one");
  }
  Shape shape = spec_.shape;
  shape.insert(0, size());
  const Layout batch_layout = layout().empty() ? Layout() : Layout(concat('N', layout().names()));
  Tensor tensor =
      (is_contiguous() ? samples_[0] : clone()[0]).alias(0, dtype(), shape, batch_layout);
  tensor.set_source(nullptr);
  return tensor;
}

int64_t total_volume(std::span<const Shape> shapes) {
  Shape total{0};
  for (const Shape& shape : shapes) {
    total[0] = total.volume() + shape.volume();
  }
  return total.volume();
}

}  // namespace stoker
