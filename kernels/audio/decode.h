#pragma once

#include <stoker/kernels/audio/clip.h>
#include <stoker/kernels/codecs/bytes.h>

namespace stoker::kernels::audio {

/// Decodes a whole file into an empty `clip`, telling its format by content. Throws `DataError`
/// rather than give less than the file should hold.
void decode(Bytes file, Clip& clip);

}  // namespace stoker::kernels::audio
