#include <stoker/core/accidents.h>
#include <stoker/core/strings.h>
#include <stoker/kernels/audio/formats.h>
#include <stoker/kernels/audio/sndfile_decoder.h>

#include <algorithm>
#include <charconv>

// AIFF, Sun's AU and NIST's SPHERE.

namespace stoker::kernels::audio {
namespace {

constexpr size_t kAuHeaderBytes = 24;
constexpr size_t kSphereHeaderBytes = 1024;

void check_sample_bytes(std::string_view format, int64_t declared, int64_t held) {
  if (declared > held && !is_placeholder_size(declared)) {
    refuse_truncated(format,
                     concat("it declares ", declared, " bytes of samples and holds ", held));
  }
}

/// The value on the header's line "name -type value", or nothing.
std::string_view sphere_field(std::string_view header, std::string_view name) {
  const size_t start = header.find(concat('\n', name, " -"));
  if (start == std::string_view::npos) {
    return {};
  }
  std::string_view line = header.substr(start + name.size() + 2);
  line = line.substr(0, line.find('\n'));
  return trim_text(line.substr(std::min(line.find(' '), line.size())));
}

}  // namespace

void decode_aiff(Bytes file, Clip& clip) {
  if (file.size() >= 12 && !matches(file, "AIFF", 8) && !matches(file, "AIFC", 8)) {
    throw DataError(explain_wrong_content(file, "an audio file"));
  }
  for (size_t at = 12;;) {
    if (at + 16 > file.size()) {
      refuse_truncated("AIFF", "it ends before its samples");
    }
    const int64_t size = read_unsigned(file.subspan(at + 4, 4));
    if (matches(file, "SSND", at)) {
      check_sample_bytes("AIFF", size, std::ssize(file.subspan(at + 8)));
      break;
    }
    at += 8 + size + size % 2;
  }
  decode_with_sndfile("AIFF", {}, file, clip);
}

void decode_au(Bytes file, Clip& clip) {
  const auto field = [&](size_t at) { return read_unsigned(file.subspan(at, 4), file[0] == '.'); };
  if (file.size() < kAuHeaderBytes || field(4) > file.size()) {
    refuse_truncated("AU", "it ends inside its header");
  }
  check_sample_bytes("AU", field(8), std::ssize(file) - field(4));
  if (field(8) == 0 && file.size() > field(4)) {
    // libsndfile knows only all ones as an unknown size.
    uint8_t head[12];
    std::ranges::fill(std::ranges::copy(file.first(8), head).out, std::end(head), 0xFF);
    decode_with_sndfile("AU", head, file.subspan(sizeof(head)), clip);
  } else {
    decode_with_sndfile("AU", {}, file, clip);
  }
}

void decode_sphere(Bytes file, Clip& clip) {
  if (file.size() < kSphereHeaderBytes) {
    refuse_truncated("SPHERE", "it ends inside its header");
  }
  const std::string_view header(reinterpret_cast<const char*>(file.data()), kSphereHeaderBytes);
  if (const std::string_view coding = sphere_field(header, "sample_coding");
      coding.find("embedded") != std::string_view::npos) {
    throw DataError("the SPHERE file is compressed as ", excerpt(coding),
                    ", which cannot be decoded; convert it with `sph2pipe -f wav FILE out.wav`");
  }
  const std::string_view count = sphere_field(header, "sample_count");
  int64_t declared = 0;
  std::from_chars(count.data(), count.data() + count.size(), declared);
  decode_with_sndfile("SPHERE", {}, file, clip);
  // Some corpora count the samples of all channels.
  if (declared != clip.samples().size()) {
    check_frame_count("SPHERE", clip, declared);
  }
}

}  // namespace stoker::kernels::audio
