#pragma once

#include <stoker/kernels/codecs/image.h>

namespace stoker::kernels {

/// Decodes a window of a JPEG file with libjpeg-turbo, as `ImageCodec::decode` does. Unless the
/// file `is_known_sound`, all of it is read, so that an error does not depend on the window.
void decode_with_libjpeg(Scratchpad& scratch, const DecodeTask& task, bool is_known_sound);

}  // namespace stoker::kernels
