#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/kernels/audio/clip.h>
#include <stoker/kernels/codecs/bytes.h>

namespace stoker::kernels::audio {

/// A stretch of time in seconds. Neither number is negative or NaN.
struct Interval {
  double offset;
  double duration;

  /// In whole frames at `rate`, rounded down, and at most `most`.
  int64_t first_frame(int64_t rate, int64_t most) const;
  int64_t frame_count(int64_t rate, int64_t most) const;
};

/// Decodes a whole file into an empty `clip`, and returns those of its samples that are in
/// `interval`. Also throws `DataError` if that starts after the end.
TensorView decode_part(Bytes file, const Interval& interval, Clip& clip);

/// A file that is read a piece at a time.
struct PiecewiseFile {
  int64_t size;
  FunctionRef<void(int64_t offset, std::span<std::byte> bytes)> read;
};

/// Decodes just `interval` into an empty `clip`, without reading the rest. That works for a short
/// part of an uncompressed WAV or a FLAC file. For any other, or at any fault, it returns false and
/// leaves `clip` unusable: `decode_part` can then say what is wrong.
bool seek_part(const PiecewiseFile& file, const Interval& interval, Clip& clip);

}  // namespace stoker::kernels::audio
