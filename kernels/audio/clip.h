#pragma once

#include <stoker/scratchpad/scratchpad.h>

namespace stoker::kernels::audio {

/// The most samples in a clip, over all its channels.
inline constexpr int64_t kMaxSamples = int64_t{1} << 30;
inline constexpr int64_t kMaxChannels = 1024;
/// Ordinary recordings compress less than this, so their clips are allocated once.
inline constexpr int64_t kLikelySamplesPerByte = 32;

/// Interleaved samples in a scratchpad. It grows as they are decoded, so a length that a file
/// merely declares never decides how much memory is taken.
class Clip {
 public:
  /// `wanted` is int16, int32 or float32.
  Clip(Scratchpad& memory, DType wanted) : memory_(memory), dtype_(wanted) {}

  /// Starts one of the streams that a file may hold one after another, of about `frames` frames.
  /// The samples become float32 unless the stream `holds_integers`. Throws `DataError` if its rate
  /// or channels are not those of the streams before it.
  void begin_stream(int64_t rate, int64_t channels, bool holds_integers, int64_t frames);

  /// Space for one or more further frames. Throws `DataError` past `kMaxSamples`.
  TensorView room();
  /// Says how many frames of `room` were filled.
  void add(int64_t frames) { frames_ += frames; }

  int64_t rate() const { return rate_; }
  int64_t frames() const { return frames_; }
  /// Of shape (frames, channels).
  TensorView samples() const { return {data_, dtype_, {frames_, channels_}}; }

 private:
  void reserve(int64_t frames);

  Scratchpad& memory_;
  DType dtype_;
  std::byte* data_ = nullptr;
  int64_t rate_ = 0;
  int64_t channels_ = 0;
  int64_t frames_ = 0;
  int64_t capacity_ = 0;
};

/// Throws `DataError` if a clip of this size is past `kMaxSamples`.
void check_length(int64_t frames, int64_t channels);

/// Throws the `DataError` for a file in `format` that ends too soon, as `evidence` shows.
[[noreturn]] void refuse_truncated(std::string_view format, std::string_view evidence);
/// The same for one that is wrong in another way.
[[noreturn]] void refuse_damaged(std::string_view format, std::string_view evidence);

}  // namespace stoker::kernels::audio
