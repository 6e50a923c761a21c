#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/pad/padding.h>

namespace stoker::kernels {

/// Writes `in` with `padding` around it to `out`, which has its dtype and the shape
/// `padding.padded(in.shape)`. A large tensor is shared with the free threads. `bypass_cache` is
/// faster when `out` is not in cache and will not be read soon.
void pad(CpuContext& cpu, const ConstTensorView& in, const Padding& padding, const TensorView& out,
         bool bypass_cache = false);

}  // namespace stoker::kernels
