#include <stoker/kernels/audio/clip.h>

#include <algorithm>

namespace stoker::kernels::audio {

void Clip::begin_stream(int64_t rate, int64_t channels, bool holds_integers, int64_t frames) {
  if (rate <= 0 || channels <= 0 || channels > kMaxChannels) {
    refuse_damaged("audio", concat("it declares ", channels, " channels at ", rate, " Hz"));
  }
  if (channels_ == 0) {
    rate_ = rate;
    channels_ = channels;
    dtype_ = holds_integers ? dtype_ : DType::Float32;
  } else if (rate != rate_ || channels != channels_) {
    throw DataError("the audio changes from ", channels_, " channels at ", rate_, " Hz to ",
                    channels, " at ", rate, " Hz after ", frames_,
                    " frames; split the file, or convert it with ffmpeg");
  }
  // One more, so that finding the end needs no growth.
  reserve(frames_ + std::min(frames, kMaxSamples) + 1);
}

TensorView Clip::room() {
  check_length(frames_, channels_);
  reserve(frames_ + 1);
  return {data_ + samples().size_bytes(), dtype_, {capacity_ - frames_, channels_}};
}

void Clip::reserve(int64_t frames) {
  const int64_t most = kMaxSamples / channels_ + 1;
  if (std::min(frames, most) > capacity_) {
    capacity_ = std::min(std::max(frames, 2 * capacity_), most);
    std::byte* larger = memory_.tensor(dtype_, {capacity_, channels_}).data;
    std::ranges::copy(samples().bytes(), larger);
    data_ = larger;
  }
}

void check_length(int64_t frames, int64_t channels) {
  if (frames > kMaxSamples / std::max<int64_t>(channels, 1)) {
    throw DataError("the audio has ", frames, " frames of ", channels,
                    " channels, and the limit is ", kMaxSamples,
                    " samples in all; split it into shorter clips");
  }
}

void refuse_truncated(std::string_view format, std::string_view evidence) {
  throw DataError("the ", format, " file is truncated: ", evidence,
                  "; if it is a partial download, fetch it again");
}

void refuse_damaged(std::string_view format, std::string_view evidence) {
  throw DataError("the ", format, " file is damaged: ", evidence, "; fetch it again or remove it");
}

}  // namespace stoker::kernels::audio
