#pragma once

#include <stoker/kernels/copy/copy_task.h>
#include <stoker/pipeline/tensor.h>

#include <vector>

namespace stoker {

/// A tensor with any strides and alignment, as eager calls take from other libraries.
struct StridedTensor {
  StridedTensor(const Tensor& dense);
  /// The caller keeps the memory alive, and so it does for a result that is a view of it.
  StridedTensor(const StridedView& borrowed, const Layout& names = {});
  StridedTensor(const MutableStridedView& borrowed, const Layout& names = {});

  /// Whether it is row-major without gaps, and its elements are aligned.
  bool is_dense() const;
  /// The same memory if it is dense, or else a copy.
  Tensor to_dense(const BufferPool* pool = nullptr) const;
  /// The same, but any copy is added to `copies` for the caller to run. `pool` is on `device`.
  Tensor to_dense(const BufferPool* pool, std::vector<kernels::CopyTask>& copies) const;
  /// A view whose axis `i` is this one's axis `order[i]`.
  StridedTensor permuted(const Shape& order) const;

  MutableStridedView view;
  Layout layout;
  Device device;
  bool is_read_only = false;
  /// Keeps the memory alive. It is null when the caller does.
  std::shared_ptr<void> owner;
  SourceInfo source;
};

}  // namespace stoker
