#pragma once

#include <stoker/core/dtype.h>

namespace stoker::operators {

/// The type in which values of `a` and `b` are combined, by DALI's rule. Any floating-point type
/// beats any integer, and any integer beats bool. Mixed signs give the signed type that holds both,
/// or int64 if none does. float16 with bfloat16 gives float32.
DType promote(DType a, DType b);

/// The type that a plain number promotes as, given the type that holds its value: bool, int32 or
/// float32.
DType literal_type(DType stored);

/// The type in which a result of `dtype` is computed: float32 for the 16-bit floating-point types.
DType working_type(DType dtype);

}  // namespace stoker::operators
