#pragma once

#include <stoker/kernels/codecs/pixels.h>
#include <stoker/kernels/jpeg/index.h>

namespace stoker::kernels::jpeg {

/// Decodes a window, which is inside the image and not empty, to the pixels that libjpeg-turbo's
/// defaults give it in the whole image. `format` has one or three channels, and `out` is dense.
/// With a `reduction` of 2, 4 or 8, the image is that which libjpeg makes at that fraction.
///
/// Returns false if libjpeg must do it after all. An index of the right size that belongs to
/// another file gives that or wrong pixels, but never an access out of bounds.
bool decode_window(Scratchpad& scratch, const Scan& scan, Index index, const ImageWindow& window,
                   PixelFormat format, uint8_t* out, int reduction = 1);

}  // namespace stoker::kernels::jpeg
