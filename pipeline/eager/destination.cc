#include <stoker/core/warning.h>
#include <stoker/pipeline/eager/destination.h>

namespace stoker {
namespace {

/// The addresses from a view's lowest byte to just past its highest.
struct Span {
  intptr_t first = 0;
  intptr_t last = 0;

  explicit Span(const MutableStridedView& view) {
    if (view.shape.volume() == 0) {
      return;
    }
    first = reinterpret_cast<intptr_t>(view.data);
    last = first + size_of(view.dtype);
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
      (view.strides[axis] < 0 ? first : last) += (view.shape[axis] - 1) * view.strides[axis];
    }
  }

  bool meets(const Span& other) const { return first < other.last && other.first < last; }
};

bool can_resize(const Tensor* tensor) { return tensor != nullptr && tensor->is_resizable(); }

bool is_same_view(const MutableStridedView& a, const MutableStridedView& b) {
  if (a.data != b.data || a.dtype != b.dtype || a.shape != b.shape) {
    return false;
  }
  for (int axis = 0; axis < a.shape.rank(); ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) {
      return false;
    }
  }
  return true;
}

/// False if every axis steps over all that the axes with smaller strides cover.
bool may_overlap_itself(const MutableStridedView& view) {
  for (int axis = 0; axis < view.shape.rank(); ++axis) {
    int64_t covered = size_of(view.dtype);
    for (int other = 0; other < view.shape.rank(); ++other) {
      if (other != axis && std::abs(view.strides[other]) <= std::abs(view.strides[axis])) {
        covered += (view.shape[other] - 1) * std::abs(view.strides[other]);
      }
    }
    if (view.shape[axis] > 1 && std::abs(view.strides[axis]) < covered) {
      return view.shape.volume() > 0;
    }
  }
  return false;
}

}  // namespace

void Destination::check_type(DType dtype, Device device) const {
  require(memory_.view.dtype == dtype, "'out' is ", memory_.view.dtype, ", but the result is ",
          dtype, "; give an 'out' of that dtype");
  require(memory_.device == device, "'out' is on ", memory_.device, ", but the result is on ",
          device, "; give an 'out' on that device");
  require(!memory_.is_read_only, "'out' is read-only; give a writable array");
  require(!may_overlap_itself(memory_.view),
          "the elements of 'out' overlap each other; give an array that is not broadcast");
}

bool Destination::check_overlap(const StridedTensor& input, bool allows_in_place) const {
  if (!Span(reach()).meets(Span(input.view))) {
    return false;
  }
  require(allows_in_place && is_same_view(memory_.view, input.view),
          "'out' overlaps an input in memory; give a separate array",
          allows_in_place ? ", or that input itself" : "");
  return true;
}

void Destination::check_apart_from(const Destination& other) const {
  // One empty tensor given twice has no bytes that could meet.
  const bool is_same =
      memory_.owner != nullptr && memory_.owner == other.memory_.owner && can_resize(tensor_);
  require(!is_same && !Span(reach()).meets(Span(other.reach())),
          "two arrays of 'out' overlap in memory; give a separate one for each result");
}

MutableStridedView Destination::reach() const {
  if (can_resize(tensor_)) {
    return TensorView{memory_.view.data, memory_.view.dtype, {tensor_->capacity()}};
  }
  return memory_.view;
}

void Destination::check_shape(const Shape& shape) const {
  require(shape == memory_.view.shape || can_resize(tensor_), "'out' has the shape ",
          memory_.view.shape, ", but the result has ", shape,
          ", and memory that Stoker did not allocate cannot be resized; give an array of the "
          "result's shape, or an empty Stoker tensor");
}

std::optional<Tensor> Destination::direct(const Shape& shape, const BufferPool& pool) const {
  if (shape == memory_.view.shape) {
    return memory_.is_dense() && memory_.view.data != nullptr ? std::optional(memory_.to_dense())
                                                              : std::nullopt;
  }
  // A copy of the handle, so that `out` keeps its shape if the operator fails.
  Tensor resized = *tensor_;
  resized.resize(shape, &pool);
  return resized;
}

void Destination::commit(const Tensor& result, std::string_view label, const BufferPool& pool,
                         std::vector<kernels::CopyTask>& copies) const {
  const Shape& before = memory_.view.shape;
  const bool is_resized = result.shape() != before;
  if (is_resized && before.volume() > 0) {
    warn({concat(label, ": 'out' had the shape ", before, ", and was resized to the result's, ",
                 result.shape(),
                 "; to avoid this, give it that shape, or empty it first with resize(0)"),
          Warning::Kind::Resize});
  }
  MutableStridedView target = memory_.view;
  if (is_resized) {
    if (result.is_resizable() && result.capacity() > tensor_->capacity()) {
      *tensor_ = result;  // It has to grow, and the result's memory is no one else's.
    } else {
      tensor_->resize(result.shape(), &pool);
    }
    target = tensor_->mutable_view();
  }
  if (target.data != result.memory().get()) {
    copies.push_back({result.view(), target});
  }
  if (tensor_ != nullptr) {
    tensor_->set_layout(result.layout());
    tensor_->set_source(result.source());
  }
}

}  // namespace stoker
