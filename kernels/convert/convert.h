#pragma once

#include <stoker/core/tensor_view.h>

// Every element converts as `stoker::convert` says, on any instruction set; only the payload of a
// NaN may differ. Input and output must not overlap.

namespace stoker::kernels {

using stoker::convert;

/// Whether float32 holds every value of `dtype`.
constexpr bool fits_float(DType dtype) { return size_of(dtype) <= 2 || dtype == DType::Float32; }

/// Converts `count` adjacent elements of `in_dtype` to float32.
void to_float(const void* in, DType in_dtype, float* out, int64_t count);

/// Converts `count` adjacent floats to `out_dtype`.
void from_float(const float* in, void* out, DType out_dtype, int64_t count);

/// Converts `count` adjacent elements between any two dtypes. Values pass through float32 only
/// where it holds them exactly.
void convert(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count);

/// Converts between views of the same shape. Vectorized along rows that are dense in both.
void convert(const StridedView& in, const MutableStridedView& out);

}  // namespace stoker::kernels
