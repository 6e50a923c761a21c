#pragma once

#include <stoker/core/tensor_view.h>

namespace stoker::kernels {

/// Reverses the bytes of each element, in place.
void swap_bytes(const TensorView& tensor);

}  // namespace stoker::kernels
