#include <stoker/kernels/audio/decode.h>

#include <stoker/core/accidents.h>
#include <stoker/kernels/audio/formats.h>
#include <stoker/kernels/audio/mpeg_frames.h>

namespace stoker::kernels::audio {
namespace {

struct KnownFormat {
  std::string_view signature;
  void (*decode)(Bytes file, Clip& clip);
};

constexpr KnownFormat kKnownFormats[] = {
    {"RIFF", decode_wave}, {"RIFX", decode_wave},        {"RF64", decode_wave},
    {"BW64", decode_wave}, {"riff", decode_wave},        {"fLaC", decode_flac},
    {"OggS", decode_ogg},  {"FORM", decode_aiff},        {".snd", decode_au},
    {"dns.", decode_au},   {"NIST_1A\n", decode_sphere},
};

struct ForeignFormat {
  std::string_view name;
  std::string_view signature;
  size_t offset = 0;
};

constexpr ForeignFormat kForeignFormats[] = {
    {"MP4 or M4A, which usually holds AAC", "ftyp", 4},
    {"AAC", "\xFF\xF1"},
    {"AAC", "\xFF\xF9"},
    {"AAC", "ADIF"},
    {"WebM or Matroska", "\x1A\x45\xDF\xA3"},
    {"Windows Media", "\x30\x26\xB2\x75"},
    {"AMR", "#!AMR"},
    {"Apple's CAF", "caff"},
    {"WavPack", "wvpk"},
    {"Monkey's Audio", "MAC "},
    {"Shorten", "ajkg"},
    {"AC-3", "\x0B\x77"},
    {"AVI", "AVI ", 8},
};

}  // namespace

void decode(Bytes file, Clip& clip) {
  // Taggers put ID3 in front of any format.
  const Bytes content = skip_tags(file);
  for (const auto& [name, signature, offset] : kForeignFormats) {
    if (matches(content, signature, offset)) {
      throw DataError("the file is ", name,
                      ", and only WAV, FLAC, Ogg Vorbis, Ogg Opus, MP3, AIFF, AU and SPHERE can be "
                      "decoded; convert it with `ffmpeg -i FILE out.flac`");
    }
  }
  for (const KnownFormat& format : kKnownFormats) {
    if (matches(content, format.signature)) {
      format.decode(content, clip);
      return;
    }
  }
  // Frames are looked for some way in, and only a tag explains what may lie before them.
  const bool is_accident = content.size() == file.size() && explain_accident(file, "");
  if (is_accident || !starts_like_mpeg(content)) {
    if (content.empty() && !file.empty()) {
      refuse_truncated("audio", "nothing follows its tags");
    }
    throw DataError(explain_wrong_content(content, "an audio file"));
  }
  decode_mpeg(content, clip);
}

}  // namespace stoker::kernels::audio
