#pragma once

#include <stoker/kernels/audio/clip.h>
#include <stoker/kernels/codecs/bytes.h>

#include <optional>

namespace stoker::kernels::audio {

/// What decoding a FLAC stream found.
struct FlacStream {
  /// The number of frames that it declares, if it does.
  std::optional<int64_t> declared;
  /// What follows the last block that was decoded.
  Bytes rest;
};

/// Appends to `clip` what libFLAC makes of `file`, up to its declared length.
/// Throws `DataError`.
FlacStream decode_flac_stream(Bytes file, Clip& clip);

}  // namespace stoker::kernels::audio
