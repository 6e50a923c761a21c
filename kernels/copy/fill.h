#pragma once

#include <stoker/core/tensor_view.h>

namespace stoker::kernels {

/// Sets the elements of `out` that lie outside `kept`, a box within it that may be empty. `values`
/// has the dtype of `out`, and holds one element, or one for each index along `axis`.
void fill_outside(const MutableStridedView& out, const Box& kept, const ConstTensorView& values,
                  int axis);

}  // namespace stoker::kernels
