#pragma once

#include <stoker/core/dtype.h>

// The parts of `convert` for values that float32 cannot hold.

namespace stoker::kernels {

/// How many elements a conversion in several steps takes at a time.
inline constexpr int64_t kTileElements = 1024;

/// Converts `count` adjacent elements between dtypes that are each an integer or bool.
void convert_integers(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count);

/// Converts `count` adjacent integers of 32 or 64 bits.
void integers_to_double(const void* in, DType in_dtype, double* out, int64_t count);

/// Converts at most `kTileElements` doubles to an integer dtype, bool, float16 or bfloat16.
void from_double(const double* in, void* out, DType out_dtype, int64_t count);

}  // namespace stoker::kernels
