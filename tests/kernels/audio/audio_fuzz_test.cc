#include <sndfile.h>
#include <stoker/kernels/audio/decode.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "support/mutations.h"

namespace stoker::testing {
namespace {

std::string encode_tone(int format, int frames) {
  const std::string path =
      std::filesystem::temp_directory_path() / concat("stoker-tone-", getpid());
  SF_INFO info{};
  info.samplerate = 16000;
  info.channels = 1;
  info.format = format;
  SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
  EXPECT_NE(file, nullptr) << sf_strerror(nullptr);
  std::vector<float> tone(frames);
  for (int frame = 0; frame < frames; ++frame) {
    tone[frame] = 0.5F * std::sin(0.1F * static_cast<float>(frame));
  }
  sf_set_string(file, SF_STR_TITLE, "A tone");
  sf_writef_float(file, tone.data(), frames);
  sf_close(file);
  std::ifstream written(path, std::ios::binary);
  std::filesystem::remove(path);
  return {std::istreambuf_iterator<char>(written), {}};
}

void decode_audio_bytes(const std::string& text) {
  // Exactly its size, so that a sanitizer sees a read past the end.
  const std::vector<uint8_t> bytes(text.begin(), text.end());
  Scratchpad memory;
  kernels::audio::Clip clip(memory, DType::Int16);
  kernels::audio::decode(bytes, clip);
  ASSERT_GT(clip.rate(), 0);
}

void fuzz_audio(int format, int frames, int rounds) {
  const std::string file = encode_tone(format, frames);
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  fuzz(file, rounds, decode_audio_bytes);
  const std::string errors = ::testing::internal::GetCapturedStderr();
  EXPECT_EQ(::testing::internal::GetCapturedStdout() + errors, "") << "format " << format;
}

TEST(FuzzAudio, Wave) {
  for (const int format :
       {SF_FORMAT_WAV | SF_FORMAT_PCM_16 | SF_ENDIAN_BIG, SF_FORMAT_WAVEX | SF_FORMAT_FLOAT,
        SF_FORMAT_RF64 | SF_FORMAT_PCM_24, SF_FORMAT_W64 | SF_FORMAT_PCM_U8,
        SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM, SF_FORMAT_WAV | SF_FORMAT_MS_ADPCM}) {
    fuzz_audio(format, 41, 400);
  }
}

TEST(FuzzAudio, LegacyFormats) {
  for (const int container : {SF_FORMAT_AIFF, SF_FORMAT_AU, SF_FORMAT_NIST}) {
    fuzz_audio(container | SF_FORMAT_PCM_16, 41, 400);
  }
}

TEST(FuzzAudio, CompressedFormats) {
  fuzz_audio(SF_FORMAT_FLAC | SF_FORMAT_PCM_16, 500, 400);
  fuzz_audio(SF_FORMAT_OGG | SF_FORMAT_VORBIS, 500, 300);
  fuzz_audio(SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, 1500, 600);
}

}  // namespace
}  // namespace stoker::testing
