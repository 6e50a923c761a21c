#include <stoker/kernels/audio/flac_stream.h>
#include <stoker/kernels/audio/formats.h>
#include <stoker/kernels/audio/mpeg_frames.h>
#include <stoker/kernels/audio/sndfile_decoder.h>

#include <array>
#include <cstring>

namespace stoker::kernels::audio {
namespace {

/// What follows the metadata blocks.
Bytes flac_frames(Bytes file) {
  size_t at = 4;
  for (bool is_last = false; !is_last;) {
    if (at + 4 > file.size() || read_unsigned(file.subspan(at + 1, 3)) > file.size() - at - 4) {
      refuse_truncated("FLAC", "it ends inside its metadata");
    }
    is_last = file[at] >= 0x80;
    at += 4 + read_unsigned(file.subspan(at + 1, 3));
  }
  return file.subspan(at);
}

/// Each frame ends with its CRC-16, so that of any number of whole frames is zero.
bool are_whole_frames(Bytes frames) {
  static constexpr auto kTable = [] {
    std::array<uint16_t, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) {
      unsigned crc = byte << 8;
      for (int bit = 0; bit < 8; ++bit) {
        crc = crc << 1 ^ ((crc & 0x8000) != 0 ? 0x8005 : 0);
      }
      table[byte] = static_cast<uint16_t>(crc);
    }
    return table;
  }();
  uint16_t crc = 0;
  for (const uint8_t byte : frames) {
    crc = static_cast<uint16_t>(crc << 8 ^ kTable[crc >> 8 ^ byte]);
  }
  return crc == 0;
}

void refuse_joined_flac(Bytes bytes) {
  // Another stream's signature, and the header of its first block, which may be its last.
  for (const char* const start : {"fLaC\0\0\0\x22", "fLaC\x80\0\0\x22"}) {
    if (!bytes.empty() && memmem(bytes.data(), bytes.size(), start, 8) != nullptr) {
      throw DataError("the file is several FLAC files end to end; join the originals with `sox`");
    }
  }
}

}  // namespace

void decode_flac(Bytes file, Clip& clip) {
  if (file.size() > kId3v1Bytes && matches(file, "TAG", file.size() - kId3v1Bytes) &&
      are_whole_frames(flac_frames(file.first(file.size() - kId3v1Bytes)))) {
    file = file.first(file.size() - kId3v1Bytes);
  }
  const Bytes frames = flac_frames(file);
  FlacStream stream;
  try {
    stream = decode_flac_stream(file, clip);
  } catch (const DataError&) {
    refuse_joined_flac(frames);
    throw;
  }
  refuse_joined_flac(stream.rest.last(std::min(stream.rest.size(), frames.size())));
  if (stream.declared) {
    check_frame_count("FLAC", clip, *stream.declared);
  } else if (!are_whole_frames(frames)) {
    refuse_truncated("FLAC", "it ends inside a frame");
  }
}

}  // namespace stoker::kernels::audio
