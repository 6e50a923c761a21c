#pragma once

#include <stoker/kernels/jpeg/idct.h>

namespace stoker::kernels::jpeg {

/// The samples that a block becomes: 8, 4, 2 or 1 a side, or two equal ones side by side.
struct BlockSize {
  int height = 8;
  int width = 8;
};

/// As `inverse_transform`, for blocks smaller than 8 x 8. As in libjpeg, each sample is the mean of
/// those that it stands for, before they are rounded and clamped.
bool reduced_transform(const int16_t* groups, int first, int end, const GroupQuantizers& quantizers,
                       BlockSize size, uint8_t* out, ptrdiff_t stride);

}  // namespace stoker::kernels::jpeg
