#include <stoker/kernels/audio/part.h>

#include <stoker/kernels/audio/decode.h>
#include <stoker/kernels/audio/sndfile_decoder.h>

#include <array>

namespace stoker::kernels::audio {
namespace {

int64_t frames_in(double seconds, int64_t rate, int64_t most) {
  const double frames = seconds * static_cast<double>(rate);
  return frames < static_cast<double>(most) ? static_cast<int64_t>(frames) : most;
}

}  // namespace

int64_t Interval::first_frame(int64_t rate, int64_t most) const {
  return frames_in(offset, rate, most);
}

int64_t Interval::frame_count(int64_t rate, int64_t most) const {
  return frames_in(duration, rate, most);
}

TensorView decode_part(Bytes file, const Interval& interval, Clip& clip) {
  decode(file, clip);
  const int64_t first = interval.first_frame(clip.rate(), clip.frames() + 1);
  if (first > clip.frames()) {
    throw DataError("the offset is ", interval.offset, " seconds, but the audio ends after ",
                    static_cast<double>(clip.frames()) / static_cast<double>(clip.rate()));
  }
  TensorView part = clip.samples();
  part.data += first * part.shape[1] * size_of(part.dtype);
  part.shape[0] = interval.frame_count(clip.rate(), clip.frames() - first);
  return part;
}

bool seek_part(const PiecewiseFile& file, const Interval& interval, Clip& clip) {
  try {
    std::array<uint8_t, 4> head{};
    file.read(0, std::as_writable_bytes(std::span(head)));
    return (matches(head, "RIFF") || matches(head, "RF64") || matches(head, "fLaC")) &&
           seek_with_sndfile(file, interval, clip);
  } catch (const DataError&) {
    return false;
  }
}

}  // namespace stoker::kernels::audio
