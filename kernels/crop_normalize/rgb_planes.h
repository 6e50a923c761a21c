#pragma once

#include <stoker/kernels/crop_normalize/crop_normalize.h>

namespace stoker::kernels {

/// The usual case of `crop_normalize` in one pass, which keeps up with memory: three interleaved
/// uint8 channels to planes of float32 or float16, with the default offset. `out` is the part of
/// `task.out` that `task.in` covers. Returns false, having done nothing, for any other task or
/// without 256-bit vectors.
bool try_normalize_rgb_to_planes(const CropNormalizeTask& task, const MutableStridedView& out);

}  // namespace stoker::kernels
