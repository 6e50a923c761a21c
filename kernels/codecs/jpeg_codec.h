#pragma once

#include <stoker/kernels/codecs/image.h>
#include <stoker/kernels/jpeg/index.h>

namespace stoker::kernels {

/// What the first decoding of a JPEG file would remember: its index, in `scratch`, which is empty
/// if the file is one for libjpeg. Throws the `DataError` that decoding would.
jpeg::Index index_jpeg(Scratchpad& scratch, Bytes file, const ImageHeader& header);

}  // namespace stoker::kernels
