#pragma once

#include <stoker/kernels/codecs/bytes.h>

#include <vector>

// MPEG audio has no container, and its decoders pass over whatever is not a frame. Following the
// frames is the only way to tell that some are missing.

namespace stoker::kernels::audio {

inline constexpr size_t kId3v1Bytes = 128;

/// What follows any ID3 and APE tags at the start. Throws `DataError` if one is cut short.
Bytes skip_tags(Bytes bytes);

/// Whether frames begin at or near the start.
bool starts_like_mpeg(Bytes content);

/// Frames that follow each other without a gap.
struct MpegStream {
  Bytes bytes;
  /// At most this many samples of each channel, or 0 if that is unknown.
  int64_t length = 0;
};

/// There are several if files were joined. Throws `DataError` if frames are missing or cut short.
std::vector<MpegStream> find_mpeg_streams(Bytes content);

}  // namespace stoker::kernels::audio
