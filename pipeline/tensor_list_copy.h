#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/pipeline/tensor_list.h>

namespace stoker {

/// Moves `bytes`, which is never zero, from within one allocation to within another.
using Transfer = FunctionRef<void(std::byte* to, const std::byte* from, int64_t bytes)>;

/// Copies the elements of `from` to `to`, in order, with one `transfer` for each run of samples
/// that lie back to back on both sides. Allocations that happen to touch are not merged, since a
/// device refuses a transfer that spans two. Throws, before any transfer, unless the batches agree
/// in size, dtype and shapes and `to` may be written. They must not overlap.
void copy_samples(const TensorList& from, const TensorList& to, Transfer transfer);

/// `copy_samples` within host memory.
void copy_samples(const TensorList& from, const TensorList& to);

}  // namespace stoker
