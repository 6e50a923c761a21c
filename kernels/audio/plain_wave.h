#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/codecs/bytes.h>

#include <optional>

namespace stoker::kernels::audio {

/// The commonest kind of WAV file, whose 16-bit samples need no decoder and so no `Clip`.
struct PlainWave {
  /// Empty for any other file, which is left to `decode`. It may throw as that would.
  static std::optional<PlainWave> find(Bytes file);

  /// Writes what `decode` would give, as float32 or int16.
  void read(const TensorView& out) const;

  Bytes samples;
  int64_t rate;
  int64_t frames;
  int64_t channels;
};

}  // namespace stoker::kernels::audio
