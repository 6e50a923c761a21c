#include <stoker/kernels/audio/flac_stream.h>

#include <FLAC/stream_decoder.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

// libsndfile gives the same samples through the same library, but copies them slowly.

namespace stoker::kernels::audio {
namespace {

/// Interleaves samples of `bits` bits, from the frame `first` of each channel, at full scale.
template <class T>
void interleave(const int32_t* const* channels, int64_t first, unsigned bits,
                const TensorView& out) {
  const unsigned shift = 32 - bits;
  const auto scaled = [shift](int32_t sample) {
    const auto wide = static_cast<int32_t>(static_cast<uint32_t>(sample) << shift);
    if constexpr (std::same_as<T, float>) {
      return static_cast<float>(wide) * 0x1p-31F;
    } else {
      return static_cast<T>(wide >> (32 - 8 * sizeof(T)));
    }
  };
  T* const to = out.values<T>().data();
  const int64_t frames = out.shape[0];
  const int64_t count = out.shape[1];
  if (count == 1) {
    std::transform(channels[0] + first, channels[0] + first + frames, to, scaled);
    return;
  }
  for (int64_t channel = 0; channel < count; ++channel) {
    for (int64_t frame = 0; frame < frames; ++frame) {
      to[frame * count + channel] = scaled(channels[channel][first + frame]);
    }
  }
}

class FlacDecoder {
 public:
  FlacDecoder(Bytes file, Clip& clip) : file_(file), clip_(clip) {}

  FlacStream decode() {
    const std::unique_ptr<FLAC__StreamDecoder, void (*)(FLAC__StreamDecoder*)> decoder(
        FLAC__stream_decoder_new(), FLAC__stream_decoder_delete);
    if (!decoder || FLAC__stream_decoder_init_stream(
                        decoder.get(), on_read, nullptr, on_tell, nullptr, nullptr, on_block,
                        on_metadata, on_error, this) != FLAC__STREAM_DECODER_INIT_STATUS_OK) {
      throw OutOfMemoryError("there is no memory for a FLAC decoder");
    }
    const bool has_metadata =
        FLAC__stream_decoder_process_until_end_of_metadata(decoder.get()) != 0;
    if (!has_metadata || info_.channels == 0) {
      refuse_damaged("FLAC", "its metadata cannot be read");
    }
    begin_clip();
    // Reading no further than the declared end leaves any trailing tag alone.
    for (bool goes_on = true; goes_on && frames_left() > 0;) {
      has_block_ = false;
      goes_on = FLAC__stream_decoder_process_single(decoder.get()) != 0 &&
                FLAC__stream_decoder_get_state(decoder.get()) != FLAC__STREAM_DECODER_END_OF_STREAM;
      check();
    }
    return {info_.total_samples == 0 ? std::nullopt : std::optional<int64_t>(info_.total_samples),
            file_.subspan(decoded_bytes_)};
  }

 private:
  static FlacDecoder& of(void* self) { return *static_cast<FlacDecoder*>(self); }

  static FLAC__StreamDecoderReadStatus on_read(const FLAC__StreamDecoder* /*decoder*/,
                                               FLAC__byte* out, size_t* count, void* self) {
    const Bytes rest = of(self).file_.subspan(of(self).read_bytes_);
    *count = std::min(*count, rest.size());
    std::ranges::copy(rest.first(*count), out);
    of(self).read_bytes_ += *count;
    return rest.empty() ? FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM
                        : FLAC__STREAM_DECODER_READ_STATUS_CONTINUE;
  }

  static FLAC__StreamDecoderTellStatus on_tell(const FLAC__StreamDecoder* /*decoder*/,
                                               FLAC__uint64* offset, void* self) {
    *offset = of(self).read_bytes_;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
  }

  static void on_metadata(const FLAC__StreamDecoder* /*decoder*/,
                          const FLAC__StreamMetadata* metadata, void* self) {
    of(self).info_ = metadata->data.stream_info;  // No other kind is reported by default.
  }

  static void on_error(const FLAC__StreamDecoder* /*decoder*/,
                       FLAC__StreamDecoderErrorStatus /*status*/, void* self) {
    of(self).is_damaged_ = true;
  }

  static FLAC__StreamDecoderWriteStatus on_block(const FLAC__StreamDecoder* decoder,
                                                 const FLAC__Frame* block,
                                                 const FLAC__int32* const* channels, void* self) {
    FlacDecoder& state = of(self);
    try {
      state.check();
      state.append(block->header, channels);
    } catch (...) {  // It cannot pass through C.
      state.error_ = std::current_exception();
      return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    }
    FLAC__uint64 position = 0;
    if (FLAC__stream_decoder_get_decode_position(decoder, &position) != 0) {
      state.decoded_bytes_ = std::min<size_t>(position, state.file_.size());
    }
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
  }

  void check() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
    if (is_damaged_) {
      throw DataError("the FLAC file is damaged or truncated after ", clip_.frames(),
                      " frames; fetch it again or remove it");
    }
  }

  int64_t frames_left() const {
    const auto declared = static_cast<int64_t>(info_.total_samples);
    return declared == 0 ? INT64_MAX : declared - clip_.frames();
  }

  void begin_clip() {
    const auto declared = static_cast<int64_t>(info_.total_samples);
    check_length(declared, info_.channels);
    const int64_t likely = std::ssize(file_) * kLikelySamplesPerByte / info_.channels;
    clip_.begin_stream(info_.sample_rate, info_.channels, /*holds_integers=*/true,
                       declared == 0 ? likely / 16 : std::min(declared, likely));
  }

  void append(const FLAC__FrameHeader& header, const int32_t* const* channels) {
    const unsigned bits = header.bits_per_sample;
    if (header.channels != info_.channels || bits < 1 || bits > 32) {
      refuse_damaged("FLAC", concat("its format changes after ", clip_.frames(), " frames"));
    }
    // Asked for one block, libFLAC 1.4 first makes up silence for any that are missing before it.
    if (std::exchange(has_block_, true)) {
      refuse_damaged("FLAC", "some of its blocks are missing or out of order");
    }
    const int64_t frames = std::min<int64_t>(header.blocksize, frames_left());
    for (int64_t done = 0; done < frames;) {
      TensorView room = clip_.room();
      room.shape[0] = std::min(room.shape[0], frames - done);
      (room.dtype == DType::Int16   ? interleave<int16_t>
       : room.dtype == DType::Int32 ? interleave<int32_t>
                                    : interleave<float>)(channels, done, bits, room);
      clip_.add(room.shape[0]);
      done += room.shape[0];
    }
  }

  Bytes file_;
  Clip& clip_;
  size_t read_bytes_ = 0;
  size_t decoded_bytes_ = 0;
  FLAC__StreamMetadata_StreamInfo info_{};
  bool is_damaged_ = false;
  bool has_block_ = false;
  std::exception_ptr error_;
};

}  // namespace

FlacStream decode_flac_stream(Bytes file, Clip& clip) { return FlacDecoder(file, clip).decode(); }

}  // namespace stoker::kernels::audio
