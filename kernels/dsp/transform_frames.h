#pragma once

#include <stoker/kernels/dsp/signals.h>
#include <stoker/kernels/dsp/spectrum.h>

namespace stoker::kernels::dsp {

/// Runs of elements of `clip`, which is not empty.
struct Frames {
  std::span<const float> clip;
  Framing framing;
  /// At most the transform's.
  int64_t length;
  int64_t element_step;
  /// A weight for each element of a frame, or null.
  const float* window = nullptr;

  int64_t start_of(int64_t frame) const { return framing.start + frame * framing.step; }

  /// Whether `count` of them from `first` lie wholly within the clip.
  bool are_inside(int64_t first, int64_t count) const {
    return start_of(first) >= 0 &&
           start_of(first + count - 1) + (length - 1) * element_step < std::ssize(clip);
  }
};

/// Writes the spectra of the first `out.count` frames. It opens no scope on `scratchpad`.
void transform_frames(Scratchpad& scratchpad, const Frames& frames, const Spectrum& spectrum,
                      const Signals<float>& out);

}  // namespace stoker::kernels::dsp
