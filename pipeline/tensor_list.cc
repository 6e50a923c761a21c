#include <stoker/kernels/convert/convert.h>
#include <stoker/pipeline/tensor_list.h>
#include <stoker/pipeline/tensor_list_copy.h>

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
  Shape total{0};
  for (const Shape& shape : shapes) {
    total[0] = total.volume() + shape.volume();
  }
  const Tensor whole = Tensor::allocate(dtype, total, {}, pool ? &*pool : nullptr);
  std::vector<Tensor> samples;
  samples.reserve(shapes.size());
  int64_t offset = 0;
  for (const Shape& shape : shapes) {
    samples.push_back(whole.alias(offset, dtype, shape, layout));
    offset += shape.volume() * size_of(dtype);
  }
  return TensorList(std::move(samples), std::move(pool));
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

TensorList TensorList::to(Device device) const {
  require(device == device_, "cannot move a batch to ", device,
          ": this build of Stoker has no GPU support");
  return *this;
}

TensorList TensorList::astype(DType dtype) const {
  if (dtype == spec_.dtype) {
    return *this;
  }
  TensorList converted = allocate(dtype, shapes(), layout(), pool_);
  for (int index = 0; index < size(); ++index) {
    const ConstTensorView from = samples_[index].view();
    kernels::convert(from.data, from.dtype, converted[index].memory().get(), dtype, from.size());
    converted.samples_[index].set_source(samples_[index].source());
  }
  return converted;
}

std::vector<Shape> TensorList::shapes() const {
  std::vector<Shape> all;
  all.reserve(samples_.size());
  for (const Tensor& sample : samples_) {
    all.push_back(sample.shape());
  }
  return all;
}

TensorList TensorList::clone(std::optional<BufferPool> pool) const {
  if (!pool) {
    pool = pool_;
  }
  TensorList copy = allocate(dtype(), shapes(), layout(), std::move(pool));
  copy_samples(*this, copy);
  for (int index = 0; index < size(); ++index) {
    copy.samples_[index].set_source(samples_[index].source());
  }
  return copy;
}

}  // namespace stoker
