#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// Sets each element of `out` to the entry of `table` that the same element of `keys` numbers.
/// Every key outside the table gets its last entry. `keys` holds integers or bools, and `table` is
/// not empty and has the dtype of `out`.
void lookup(CpuContext& cpu, const ConstTensorView& keys, const ConstTensorView& table,
            const TensorView& out);

/// `out` has the axes of `labels` and one more, `axis`. Sets the element at each label's index
/// along it to `value`, and leaves the rest. Throws `ArgumentError` if a label is not such an
/// index.
void mark_labels(CpuContext& cpu, const ConstTensorView& labels, const ConstTensorView& value,
                 int axis, const TensorView& out);

}  // namespace stoker::kernels
