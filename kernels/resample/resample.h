#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/resample/resampling.h>

namespace stoker::kernels {

/// Throws unless `in` is uint8, int16, uint16, float16, bfloat16 or float32, and `out` is `in` or
/// float32.
void check_resample_dtypes(DType in, DType out);

/// Writes `out_box` of the resampled tensor to `out`, reading `in`, which holds
/// `resampling.input_box(out_box)` of the input. The two must not overlap.
///
/// The result has the same bits whatever the box and the instruction set. Integers are rounded and
/// saturated. From uint8 to uint8 the arithmetic may be 16-bit fixed point, which is within one
/// level of the exact result.
void resample(CpuContext& cpu, const Resampling& resampling, const Box& out_box,
              const StridedView& in, const TensorView& out);

}  // namespace stoker::kernels
