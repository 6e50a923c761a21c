#include <stoker/core/accidents.h>
#include <stoker/kernels/audio/formats.h>
#include <stoker/kernels/audio/plain_wave.h>
#include <stoker/kernels/audio/sndfile_decoder.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

// The chunks are found here, and libsndfile is shown a plain WAV file with just the two that
// matter.

namespace stoker::kernels::audio {
namespace {

constexpr size_t kLeastFormatBytes = 16;
constexpr size_t kMostFormatBytes = 4096;
constexpr uint32_t kMpegTags[] = {0x50, 0x55};
constexpr uint32_t kExtensibleTag = 0xFFFE;
// PCM, float, A-law and mu-law, in which a block is one frame.
constexpr uint32_t kUncompressedTags[] = {1, 3, 6, 7};

class WaveFile {
 public:
  explicit WaveFile(Bytes file)
      : file_(file),
        is_big_endian_(matches(file, "RIFX")),
        is_wave64_(matches(file, "riff")),
        header_size_(is_wave64_ ? 24 : 8) {
    const size_t first_chunk = is_wave64_ ? 40 : 12;
    if (file.size() < first_chunk) {
      refuse_truncated("WAV", "it ends inside its header");
    }
    if (!matches(file, is_wave64_ ? "wave" : "WAVE", header_size_)) {
      throw DataError(explain_wrong_content(file, "an audio file"));
    }
    find_chunks(first_chunk);
  }

  Bytes samples() const { return *samples_; }

  uint32_t format_tag() const {
    const uint32_t tag = number(format_.first(2));
    if (tag != kExtensibleTag || format_.size() < 28) {
      return tag;
    }
    // In a big-endian file, writers differ in which half of the field they put it.
    return number(format_.subspan(24, 2)) | number(format_.subspan(26, 2));
  }

  std::optional<PlainWave> as_plain() const {
    const int64_t channels = number(format_.subspan(2, 2));
    const int64_t rate = number(format_.subspan(4, 4));
    const int64_t block = number(format_.subspan(12, 2));
    const int64_t bytes = std::ssize(samples());
    const bool is_plain = number(format_.first(2)) == 1 && number(format_.subspan(14, 2)) == 16 &&
                          channels > 0 && channels <= kMaxChannels && block == 2 * channels &&
                          rate > 0 && rate <= INT32_MAX && bytes > 0 && bytes % block == 0 &&
                          bytes / 2 <= kMaxSamples;
    return is_plain ? std::optional(PlainWave{samples(), rate, bytes / block, channels})
                    : std::nullopt;
  }

  /// What comes before `samples` in a plain file.
  std::vector<uint8_t> plain_header() const {
    std::vector<uint8_t> header;
    const auto add_chunk = [&](std::string_view id, size_t size) {
      header.insert(header.end(), id.begin(), id.end());
      for (int byte = 0; byte < 4; ++byte) {
        header.push_back(static_cast<uint8_t>(size >> 8 * (is_big_endian_ ? 3 - byte : byte)));
      }
    };
    const size_t padding = format_.size() % 2;
    add_chunk(is_big_endian_ ? "RIFX" : "RIFF", 20 + format_.size() + padding + samples().size());
    add_chunk("WAVEfmt ", format_.size() + padding);
    const size_t tag_offset = header.size();
    header.insert(header.end(), format_.begin(), format_.end());
    if (is_big_endian_) {
      header[tag_offset] = static_cast<uint8_t>(format_tag() >> 8);
      header[tag_offset + 1] = static_cast<uint8_t>(format_tag());
    }
    header.resize(header.size() + padding);
    add_chunk("data", samples().size());
    return header;
  }

  /// A file of unknown length shows that it was cut only if that was inside a frame.
  void check_last_frame() const {
    const size_t block = number(format_.subspan(12, 2));
    if (!is_streamed_ || block == 0 || std::ranges::count(kUncompressedTags, format_tag()) == 0) {
      return;
    }
    const size_t extra = samples().size() % block;
    const bool is_padding = extra == 1 && samples().size() % 2 == 0;
    if (extra != 0 && !is_padding) {
      refuse_truncated("WAV", "it ends inside a frame");
    }
  }

 private:
  uint32_t number(Bytes field) const { return read_unsigned(field, is_big_endian_); }

  uint64_t wide_number(Bytes field) const {
    return uint64_t{number(field.subspan(4, 4))} << 32 | number(field.first(4));
  }

  bool has_chunk_at(size_t at) const {
    return at + header_size_ <= file_.size() &&
           std::ranges::all_of(file_.subspan(at, 4), [](uint8_t c) { return c >= 32 && c < 127; });
  }

  uint64_t size_at(size_t at) const {
    if (!is_wave64_) {
      return number(file_.subspan(at + 4, 4));
    }
    return std::max<uint64_t>(wide_number(file_.subspan(at + 16, 8)), header_size_) - header_size_;
  }

  size_t next_chunk(size_t end) const {
    if (is_wave64_) {
      return (end + 7) / 8 * 8;
    }
    // Some writers leave out the byte that pads a chunk of odd size.
    return end % 2 == 1 && end < file_.size() && file_[end] != 0 && has_chunk_at(end) &&
                   size_at(end) <= file_.size()
               ? end
               : end + end % 2;
  }

  /// Whether only chunks follow `at`, as they do in a file that truly has no samples.
  bool has_only_chunks_from(size_t at) const {
    while (has_chunk_at(at) && size_at(at) <= file_.size() - at - header_size_) {
      at = next_chunk(at + header_size_ + size_at(at));
    }
    return at >= file_.size();
  }

  /// Sound after the declared samples would be lost.
  void check_what_follows(size_t at) const {
    constexpr size_t kMostJunk = 1024;
    const Bytes after = file_.subspan(std::min(at, file_.size()));
    if (matches(after, "RIFF") && matches(after, "WAVE", 8)) {
      throw DataError("the file is several WAV files end to end; join the originals with `sox`");
    }
    const bool is_chunk = has_chunk_at(at) && size_at(at) <= after.size();
    const bool is_tag = matches(after, "ID3") || matches(after, "APETAGEX");
    if (!is_chunk && !is_tag && after.size() - std::ranges::count(after, 0) > kMostJunk) {
      throw DataError("the WAV file declares ", samples_->size(), " bytes of samples, but ",
                      after.size(),
                      " more follow them; if they are sound, mend it with `ffmpeg -ignore_length 1 "
                      "-i FILE out.wav`");
    }
  }

  void take_samples(size_t start, uint64_t size) {
    const Bytes rest = file_.subspan(start);
    const bool is_wide = is_wave64_ || (wide_size_ && size == 0xFFFFFFFF);
    size = is_wide && !is_wave64_ ? *wide_size_ : size;
    if (size == 0) {
      is_streamed_ = !has_only_chunks_from(start);
    } else if (size > rest.size()) {
      is_streamed_ = is_wide ? size >> 62 != 0 : is_placeholder_size(static_cast<int64_t>(size));
      // Some writers count the header in. In a file that was cut, the outer size is too large too.
      is_streamed_ =
          is_streamed_ || (!is_wide && size <= file_.size() && size_at(0) + 8 <= file_.size());
      if (!is_streamed_) {
        refuse_truncated("WAV",
                         concat("it declares ", size, " bytes of samples and holds ", rest.size()));
      }
    }
    if (is_wave64_ && matches(rest, "riff")) {
      refuse_damaged("WAV", "its header is repeated among its samples");
    }
    samples_ = is_streamed_ ? rest : rest.first(size);
    check_what_follows(next_chunk(start + samples_->size()));
  }

  void find_chunks(size_t at) {
    while (format_.empty() || !samples_) {
      if (at + header_size_ > file_.size()) {
        refuse_truncated("WAV", samples_ ? "it has no format chunk" : "it ends before its samples");
      }
      const size_t start = at + header_size_;
      uint64_t size = size_at(at);
      if (matches(file_, "data", at)) {
        take_samples(start, size);
        size = samples().size();
      } else if (size > file_.size() - start) {
        refuse_truncated("WAV", concat("the chunk at byte ", at, " reaches past its end"));
      } else if (matches(file_, "ds64", at) && size >= 16) {
        wide_size_ = wide_number(file_.subspan(start + 8, 8));
      } else if (matches(file_, "fmt ", at)) {
        if (size < kLeastFormatBytes || size > kMostFormatBytes) {
          refuse_damaged("WAV", concat("its format chunk has ", size, " bytes"));
        }
        format_ = file_.subspan(start, size);
      }
      // After a chunk that lacks its padding, the others are padded relative to it.
      at = (at % 2 == 0 || is_wave64_) ? next_chunk(start + size) : start + size + size % 2;
    }
  }

  Bytes file_;
  bool is_big_endian_;
  bool is_wave64_;
  size_t header_size_;
  /// RF64's size of the samples.
  std::optional<uint64_t> wide_size_;
  Bytes format_;
  std::optional<Bytes> samples_;
  bool is_streamed_ = false;
};

}  // namespace

std::optional<PlainWave> PlainWave::find(Bytes file) {
  if (std::endian::native != std::endian::little || !matches(file, "RIFF") ||
      !matches(file, "WAVE", 8)) {
    return std::nullopt;
  }
  return WaveFile(file).as_plain();
}

void PlainWave::read(const TensorView& out) const {
  if (out.dtype == DType::Int16) {
    std::ranges::copy(std::as_bytes(samples), out.data);
    return;
  }
  const uint8_t* next = samples.data();
  for (float& value : out.values<float>()) {
    int16_t stored = 0;
    std::memcpy(&stored, next, sizeof stored);
    next += sizeof stored;
    value = static_cast<float>(stored) * 0x1p-15F;
  }
}

void decode_wave(Bytes file, Clip& clip) {
  const WaveFile wave(file);
  if (std::ranges::count(kMpegTags, wave.format_tag()) > 0) {
    decode_mpeg(wave.samples(), clip);
    return;
  }
  wave.check_last_frame();
  decode_with_sndfile("WAV", wave.plain_header(), wave.samples(), clip);
}

}  // namespace stoker::kernels::audio
