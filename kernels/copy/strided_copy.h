#pragma once

#include <stoker/core/tensor_view.h>

namespace stoker::kernels {

/// Copies a tensor of `shape` whose elements take `element_size` bytes and need no alignment.
/// Strides may be negative, and those of the input zero. Output elements must not overlap each
/// other or the input. Nothing but those elements is written, and nothing is read below the input's
/// lowest element or above its highest.
void strided_copy(const std::byte* in, const Strides& in_strides, std::byte* out,
                  const Strides& out_strides, const Shape& shape, int64_t element_size);

/// `strided_copy` between views of the same shape and dtype.
void copy(const StridedView& in, const MutableStridedView& out);

}  // namespace stoker::kernels
