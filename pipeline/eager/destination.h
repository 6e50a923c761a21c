#pragma once

#include <stoker/pipeline/strided_tensor.h>

#include <optional>

namespace stoker {

/// The `out` of an eager call, for one sample of one output. It holds the one rule for all
/// operators: the right shape is written in place, no elements is resized silently, another shape
/// is resized with a warning, and anything that cannot be done is an error before any write.
class Destination {
 public:
  /// `tensor` must outlive the call. It is resized if need be, unless it is a view.
  Destination(Tensor& tensor) : tensor_(&tensor), memory_(tensor) {}
  /// Someone else's memory, which must have the result's shape.
  Destination(StridedTensor foreign) : memory_(std::move(foreign)) {}

  const StridedTensor& memory() const { return memory_; }

  /// Throws unless a result of `dtype` on `device` may be written here.
  void check_type(DType dtype, Device device) const;
  /// Throws if writing here could change `input`, unless it is that very tensor and
  /// `allows_in_place`. Returns whether they share memory.
  bool check_overlap(const StridedTensor& input, bool allows_in_place) const;
  /// Throws if writing here could change `other`.
  void check_apart_from(const Destination& other) const;
  /// Throws if it has another shape and cannot be resized.
  void check_shape(const Shape& shape) const;

  /// Dense memory of `shape` that `commit` would not have to copy from, if there is any.
  std::optional<Tensor> direct(const Shape& shape, const BufferPool& pool) const;

  /// Makes it hold `result`, whose shape has been checked. `label` starts the warning. Any copy
  /// that this takes is added to `copies` for the caller to run.
  void commit(const Tensor& result, std::string_view label, const BufferPool& pool,
              std::vector<kernels::CopyTask>& copies) const;

  /// What keeps its present memory alive.
  std::shared_ptr<const void> owner() const {
    return tensor_ != nullptr ? tensor_->memory() : memory_.owner;
  }

 private:
  /// All that a call might write, which includes reserved storage.
  MutableStridedView reach() const;

  Tensor* tensor_ = nullptr;
  StridedTensor memory_;
};

}  // namespace stoker
