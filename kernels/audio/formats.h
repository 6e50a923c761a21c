#pragma once

#include <stoker/kernels/audio/clip.h>
#include <stoker/kernels/codecs/bytes.h>

// One function for each container. libsndfile takes most truncated files for shorter clips, so each
// first checks that its file is whole. All throw `DataError`.

namespace stoker::kernels::audio {

/// RIFF, RIFX, RF64, BW64 and Wave64.
void decode_wave(Bytes file, Clip& clip);
void decode_aiff(Bytes file, Clip& clip);
void decode_au(Bytes file, Clip& clip);
void decode_sphere(Bytes file, Clip& clip);
void decode_flac(Bytes file, Clip& clip);
/// Vorbis or Opus.
void decode_ogg(Bytes file, Clip& clip);
/// Layers I to III.
void decode_mpeg(Bytes file, Clip& clip);

/// Whether a chunk's 32-bit size is one that programs write to a pipe, where they cannot go back
/// to give the real one: the largest unsigned or signed number, or a little less.
constexpr bool is_placeholder_size(int64_t size) {
  return size >= 0xFFFF0000 || (size >= 0x7EFF0000 && size <= 0x80000000);
}

}  // namespace stoker::kernels::audio
