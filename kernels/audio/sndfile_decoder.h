#pragma once

#include <stoker/kernels/audio/clip.h>
#include <stoker/kernels/audio/part.h>
#include <stoker/kernels/codecs/bytes.h>

#include <optional>

namespace stoker::kernels::audio {

/// Appends to `clip` what libsndfile makes of the file that is `head` followed by `body`. Returns
/// the number of frames that the file declares, if it does. `format` is its name, for messages.
std::optional<int64_t> decode_with_sndfile(std::string_view format, Bytes head, Bytes body,
                                           Clip& clip);

/// As `seek_part`, but it may also throw `DataError`.
bool seek_with_sndfile(const PiecewiseFile& file, const Interval& interval, Clip& clip);

/// Throws `DataError` if `clip` has fewer frames than were `declared`.
void check_frame_count(std::string_view format, const Clip& clip, int64_t declared);

}  // namespace stoker::kernels::audio
