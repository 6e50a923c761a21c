#include <stoker/kernels/audio/mpeg_frames.h>

#include <stoker/kernels/audio/clip.h>

#include <algorithm>
#include <optional>

namespace stoker::kernels::audio {
namespace {

// A recording of a broadcast may start inside a frame, and none is longer than this.
constexpr size_t kLongestFrame = 2881;
// Other bytes pass for a header now and then, but not for so many in a row.
constexpr int kTellingFrames = 3;

// In kbit/s: MPEG-1 layers I, II and III, then MPEG-2 layer I and layers II and III.
constexpr int kBitRates[5][15] = {
    {0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
    {0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
    {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
    {0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
    {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
};
constexpr int kMpeg1Rates[] = {44100, 48000, 32000};

struct MpegFrame {
  /// The header's version, layer and sample rate, which the frames of a stream share.
  uint32_t kind;
  /// 0 in the free format, whose headers give no bit rate.
  size_t size;
  int samples;
  /// Where a Xing header would be.
  size_t xing_offset;
};

std::optional<MpegFrame> frame_at(Bytes bytes, size_t at) {
  if (at + 4 > bytes.size() || bytes[at] != 0xFF) {
    return std::nullopt;
  }
  const uint32_t header = read_unsigned(bytes.subspan(at, 4));
  const uint32_t version = header >> 19 & 3;  // MPEG-2.5, reserved, MPEG-2, MPEG-1.
  const uint32_t layer = 4 - (header >> 17 & 3);
  const uint32_t bit_rate = header >> 12 & 15;
  const uint32_t rate = header >> 10 & 3;
  if (header >> 21 != 0x7FF || version == 1 || layer == 4 || bit_rate == 15 || rate == 3) {
    return std::nullopt;
  }
  const bool is_mpeg1 = version == 3;
  const bool is_mono = (header >> 6 & 3) == 3;
  const int hertz = kMpeg1Rates[rate] >> (is_mpeg1 ? 0 : version == 2 ? 1 : 2);
  const int bits = 1000 * kBitRates[is_mpeg1 ? layer - 1 : layer == 1 ? 3 : 4][bit_rate];
  const int samples = layer == 1 ? 384 : layer == 3 && !is_mpeg1 ? 576 : 1152;
  const int slot = layer == 1 ? 4 : 1;
  const size_t slots = samples / 8 / slot * bits / hertz + (header >> 9 & 1);
  const size_t side_bytes = is_mpeg1 ? (is_mono ? 17 : 32) : (is_mono ? 9 : 17);
  return MpegFrame{header & 0xFFFE0C00, bits == 0 ? 0 : slots * slot, samples, 4 + side_bytes};
}

bool is_free_format(Bytes content) {
  const std::optional<MpegFrame> first = frame_at(content, 0);
  for (size_t at = 4; first && first->size == 0 && at < 2 * kLongestFrame; ++at) {
    const std::optional<MpegFrame> next = frame_at(content, at);
    if (next && next->kind == first->kind && next->size == 0) {
      return true;
    }
  }
  return false;
}

/// Whether `kTellingFrames` begin here, or if the end `may_come_first`, frames up to it.
bool frames_begin_at(Bytes bytes, size_t at, bool may_come_first) {
  const std::optional<MpegFrame> first = frame_at(bytes, at);
  for (int count = 0; count < kTellingFrames; ++count) {
    const std::optional<MpegFrame> frame = frame_at(bytes, at);
    if (!frame || frame->size == 0 || frame->kind != first->kind) {
      return may_come_first && count > 0 && (at + 4 > bytes.size() || matches(bytes, "TAG", at));
    }
    at += frame->size;
  }
  return true;
}

/// Where frames begin among the first `reach` bytes.
std::optional<size_t> find_frames(Bytes bytes, size_t reach) {
  for (size_t at = 0; at < std::min(reach, bytes.size()); ++at) {
    if (frames_begin_at(bytes, at, /*may_come_first=*/at == 0)) {
      return at;
    }
  }
  return std::nullopt;
}

size_t count_leading_zeros(Bytes bytes) {
  return std::ranges::find_if(bytes, [](uint8_t byte) { return byte != 0; }) - bytes.begin();
}

/// Taggers may pad with zeros past a tag's declared end.
std::optional<size_t> find_first_frame(Bytes content) {
  return find_frames(content, count_leading_zeros(content) + kLongestFrame);
}

/// What an encoder says in a first frame that holds no sound.
struct DeclaredLength {
  int64_t frames = 0;
  size_t bytes = 0;
};

std::optional<DeclaredLength> declared_length(Bytes frame, size_t at) {
  const auto field = [&](size_t offset) {
    return offset + 4 <= frame.size() ? read_unsigned(frame.subspan(offset, 4)) : 0;
  };
  if (matches(frame, "Xing", at) || matches(frame, "Info", at)) {
    const uint32_t flags = field(at + 4);
    return DeclaredLength{(flags & 1) != 0 ? field(at + 8) : 0,
                          (flags & 3) == 3 ? field(at + 12) : 0};
  }
  if (matches(frame, "VBRI", 36)) {
    return DeclaredLength{field(50), field(46)};
  }
  return std::nullopt;
}

/// The stream at the start of `bytes`, where there is a frame.
MpegStream follow_frames(Bytes bytes) {
  const MpegFrame first = *frame_at(bytes, 0);
  DeclaredLength declared;
  size_t at = 0;
  int64_t count = 0;
  for (std::optional<MpegFrame> frame = first;
       frame && frame->kind == first.kind && frame->size > 0; frame = frame_at(bytes, at)) {
    if (frame->size > bytes.size() - at) {
      refuse_truncated("MP3", concat("it ends inside frame ", count));
    }
    if (const auto length = declared_length(bytes.subspan(at, frame->size), frame->xing_offset)) {
      if (count > 0) {
        break;
      }
      declared = *length;
    }
    at += frame->size;
    ++count;
  }
  // Most encoders leave the first frame out of their count, and some do not.
  if (count < declared.frames || (count == declared.frames && at < declared.bytes)) {
    throw DataError("the MP3 file is truncated or damaged: it declares ", declared.frames,
                    " frames, which stop after ", count - 1,
                    "; fetch it again, or if it was cut on purpose, mend it with `ffmpeg -i FILE "
                    "-c copy out.mp3`");
  }
  if (at < bytes.size() && at + 4 > bytes.size() && bytes[at] == 0xFF) {
    refuse_truncated("MP3", concat("it ends inside frame ", count));
  }
  return {bytes.first(at), count * first.samples};
}

/// The size of the tag at the start of `bytes`, or 0.
size_t tag_size(Bytes bytes) {
  if (matches(bytes, "ID3") && bytes.size() >= 10 && bytes[3] <= 4) {
    size_t size = 0;
    for (const uint8_t byte : bytes.subspan(6, 4)) {
      size = size << 7 | (byte & 0x7F);
    }
    const bool has_footer = (bytes[5] & 0x10) != 0;
    return size + (has_footer ? 20 : 10);
  }
  if (matches(bytes, "APETAGEX") && bytes.size() >= 32) {
    const bool is_header = (bytes[23] & 0x20) != 0;
    return size_t{32} + (is_header ? read_unsigned(bytes.subspan(12, 4), false) : 0);
  }
  return matches(bytes, "TAG") && bytes.size() >= kId3v1Bytes ? kId3v1Bytes : 0;
}

}  // namespace

Bytes skip_tags(Bytes bytes) {
  while (const size_t size = tag_size(bytes)) {
    if (size > bytes.size()) {
      refuse_truncated("audio", "it ends inside a tag");
    }
    bytes = bytes.subspan(size);
  }
  return bytes;
}

bool starts_like_mpeg(Bytes content) {
  return is_free_format(content) || find_first_frame(content);
}

std::vector<MpegStream> find_mpeg_streams(Bytes content) {
  if (is_free_format(content)) {
    return {{content}};
  }
  std::vector<MpegStream> streams;
  Bytes rest = content;
  for (std::optional<size_t> start = find_first_frame(rest); start;) {
    rest = rest.subspan(*start);
    streams.push_back(follow_frames(rest));
    const Bytes after = rest.subspan(streams.back().bytes.size());
    rest = skip_tags(after);
    start = find_frames(rest, rest.size());
    // Anything may follow the last frame, but only tags and their padding lie between two.
    if (start && *start > (rest.size() < after.size() ? count_leading_zeros(rest) : 0)) {
      refuse_damaged("MP3", concat(*start, " bytes among its frames are not frames"));
    }
  }
  if (streams.empty()) {
    refuse_damaged("MP3", "it has no frames");
  }
  if (rest.size() > std::max<size_t>(kLongestFrame, content.size() / 8) &&
      count_leading_zeros(rest) == rest.size()) {
    refuse_truncated("MP3", concat("it ends in ", rest.size(), " zeros"));
  }
  return streams;
}

}  // namespace stoker::kernels::audio
