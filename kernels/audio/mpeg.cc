#include <stoker/kernels/audio/formats.h>
#include <stoker/kernels/audio/mpeg_frames.h>

#include <mpg123.h>

#include <memory>
#include <new>

// libsndfile uses this same library, but lets it write to standard error.

namespace stoker::kernels::audio {
namespace {

struct DeleteMpg123 {
  void operator()(mpg123_handle* handle) const { mpg123_delete(handle); }
};

using Mpg123 = std::unique_ptr<mpg123_handle, DeleteMpg123>;

Mpg123 make_mpg123() {
  [[maybe_unused]] static const int initialized = mpg123_init();
  Mpg123 decoder(mpg123_new(nullptr, nullptr));
  if (!decoder) {
    throw std::bad_alloc();
  }
  return decoder;
}

void decode_mpeg_stream(mpg123_handle* decoder, const MpegStream& stream, Clip& clip) {
  // Gapless decoding drops the silence that an encoder says it has added at both ends. Looking
  // ahead would lose a lone frame, but nothing else finds the size of a free-format one.
  const long ahead = stream.length > 0 ? MPG123_NO_READAHEAD : 0;
  mpg123_param(decoder, MPG123_FLAGS,
               MPG123_QUIET | MPG123_GAPLESS | MPG123_FORCE_FLOAT | MPG123_SKIP_ID3V2 | ahead, 0);
  int status = mpg123_open_feed(decoder);
  if (status == MPG123_OK) {
    status = mpg123_feed(decoder, stream.bytes.data(), stream.bytes.size());
  }
  bool has_format = false;
  while (status == MPG123_OK || status == MPG123_NEW_FORMAT) {
    if (!has_format || status == MPG123_NEW_FORMAT) {
      long rate = 0;
      int channels = 0;
      int encoding = 0;
      status = mpg123_getformat(decoder, &rate, &channels, &encoding);
      if (status != MPG123_OK) {
        break;
      }
      if (encoding != MPG123_ENC_FLOAT_32) {
        throw Error("this libmpg123 was built without float32 output; install one that has it");
      }
      if (!has_format) {
        check_length(stream.length, channels);
      }
      clip.begin_stream(rate, channels, /*holds_integers=*/false, has_format ? 0 : stream.length);
      has_format = true;
    }
    const TensorView room = clip.room();
    size_t bytes = 0;
    status = mpg123_read(decoder, reinterpret_cast<unsigned char*>(room.data), room.size_bytes(),
                         &bytes);
    clip.add(static_cast<int64_t>(bytes / sizeof(float)) / room.shape[1]);
  }
  if (status != MPG123_NEED_MORE && status != MPG123_DONE) {
    refuse_damaged("MP3", concat("libmpg123 reports \"", mpg123_strerror(decoder), '"'));
  }
}

}  // namespace

void decode_mpeg(Bytes file, Clip& clip) {
  const Mpg123 decoder = make_mpg123();
  for (const MpegStream& stream : find_mpeg_streams(skip_tags(file))) {
    decode_mpeg_stream(decoder.get(), stream, clip);
  }
  if (clip.rate() == 0) {
    refuse_truncated("MP3", "it has no frame of sound");
  }
}

}  // namespace stoker::kernels::audio
