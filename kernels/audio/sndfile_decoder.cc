#include <stoker/kernels/audio/sndfile_decoder.h>

#include <sndfile.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace stoker::kernels::audio {
namespace {

/// What libsndfile's callbacks work on.
struct VirtualFile {
  static VirtualFile& of(void* self) { return *static_cast<VirtualFile*>(self); }

  static sf_count_t size(void* self) { return of(self).bytes.size; }

  static sf_count_t tell(void* self) { return of(self).position; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? tell(self) : size(self);
    if (offset < -base || offset > SF_COUNT_MAX - base) {
      return -1;
    }
    return of(self).position = base + offset;
  }

  static sf_count_t read(void* out, sf_count_t count, void* self) {
    VirtualFile& file = of(self);
    const sf_count_t length = std::min(count, file.bytes.size - file.position);
    if (length <= 0) {
      return 0;
    }
    try {
      file.bytes.read(file.position, {static_cast<std::byte*>(out), static_cast<size_t>(length)});
    } catch (...) {  // It cannot pass through C, where the file now seems to end early.
      return 0;
    }
    file.position += length;
    return length;
  }

  PiecewiseFile bytes;
  sf_count_t position = 0;
};

struct CloseSndfile {
  void operator()(SNDFILE* file) const { sf_close(file); }
};

using Sndfile = std::unique_ptr<SNDFILE, CloseSndfile>;

std::string sndfile_reason(SNDFILE* file) {
  return concat("libsndfile reports \"", sf_strerror(file), '"');
}

Sndfile open_sndfile(std::string_view format, VirtualFile& file, SF_INFO& info) {
  const auto attempt = [&] {
    SF_VIRTUAL_IO io{VirtualFile::size, VirtualFile::seek, VirtualFile::read, nullptr,
                     VirtualFile::tell};
    info = {};
    file.position = 0;
    return Sndfile(sf_open_virtual(&io, SFM_READ, &info, &file));
  };
  // Why an open failed is a global that every open clears, so a failure is repeated alone.
  static std::shared_mutex opening;
  {
    const std::shared_lock together(opening);
    if (Sndfile opened = attempt()) {
      return opened;
    }
  }
  const std::unique_lock alone(opening);
  Sndfile opened = attempt();
  if (!opened) {
    throw DataError("the ", format, " file is damaged or has an encoding that cannot be decoded: ",
                    sndfile_reason(nullptr),
                    "; if other programs play it, convert it with `ffmpeg -i FILE out.flac`");
  }
  return opened;
}

/// Asked for integers, libsndfile does not scale floats, or lets them wrap around.
bool holds_integers(const SF_INFO& info) {
  const int encoding = info.format & SF_FORMAT_SUBMASK;
  return encoding != SF_FORMAT_FLOAT && encoding != SF_FORMAT_DOUBLE &&
         (info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_OGG;
}

/// The same values as libsndfile's own conversion gives, which is not vectorized.
int64_t read_shorts_as_floats(SNDFILE* file, const TensorView& out, int64_t frames) {
  std::array<int16_t, 8 * kMaxChannels> tile;
  const int64_t channels = out.shape[1];
  const int64_t count =
      sf_readf_short(file, tile.data(), std::min(frames, std::ssize(tile) / channels));
  float* const values = out.values<float>().data();
  for (int64_t index = 0; index < count * channels; ++index) {
    values[index] = static_cast<float>(tile[index]) * 0x1p-15F;
  }
  return count;
}

int64_t read_frames(SNDFILE* file, const SF_INFO& info, const TensorView& out, int64_t frames) {
  switch (out.dtype) {
    case DType::Int16:
      return sf_readf_short(file, out.values<int16_t>().data(), frames);
    case DType::Int32:
      return sf_readf_int(file, out.values<int32_t>().data(), frames);
    default:
      return (info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_16
                 ? read_shorts_as_floats(file, out, frames)
                 : sf_readf_float(file, out.values<float>().data(), frames);
  }
}

/// Appends at most `left` frames to `clip`.
void read_into(std::string_view format, SNDFILE* file, const SF_INFO& info, int64_t left,
               Clip& clip) {
  while (left > 0) {
    const TensorView room = clip.room();
    const int64_t count = read_frames(file, info, room, std::min(left, room.shape[0]));
    if (sf_error(file) != SF_ERR_NO_ERROR) {
      throw DataError("the ", format, " file is damaged or truncated: ", sndfile_reason(file),
                      "; fetch it again or remove it");
    }
    if (count <= 0) {
      break;
    }
    clip.add(count);
    left -= count;
  }
}

}  // namespace

std::optional<int64_t> decode_with_sndfile(std::string_view format, Bytes head, Bytes body,
                                           Clip& clip) {
  const auto splice = [&](int64_t offset, std::span<std::byte> out) {
    for (const Bytes part : {head, body}) {
      const int64_t skipped = std::min(offset, std::ssize(part));
      const size_t length = std::min(out.size(), part.size() - skipped);
      std::ranges::copy(std::as_bytes(part.subspan(skipped, length)), out.begin());
      out = out.subspan(length);
      offset -= skipped;
    }
  };
  VirtualFile bytes{{std::ssize(head) + std::ssize(body), splice}};
  SF_INFO info;
  const Sndfile file = open_sndfile(format, bytes, info);
  const bool has_length = info.frames != SF_COUNT_MAX;
  if (has_length) {
    check_length(info.frames, info.channels);
  }
  const int64_t likely = std::ssize(body) * kLikelySamplesPerByte / std::max(info.channels, 1);
  clip.begin_stream(info.samplerate, info.channels, holds_integers(info),
                    std::min<int64_t>(info.frames, has_length ? likely : likely / 16));
  // Reading no further than the declared end leaves any trailing tag alone.
  read_into(format, file.get(), info, info.frames, clip);
  return has_length ? std::optional(info.frames) : std::nullopt;
}

bool seek_with_sndfile(const PiecewiseFile& file, const Interval& interval, Clip& clip) {
  constexpr int kExactEncodings[] = {SF_FORMAT_PCM_S8, SF_FORMAT_PCM_U8, SF_FORMAT_PCM_16,
                                     SF_FORMAT_PCM_24, SF_FORMAT_PCM_32, SF_FORMAT_FLOAT,
                                     SF_FORMAT_DOUBLE, SF_FORMAT_ULAW,   SF_FORMAT_ALAW};
  VirtualFile bytes{file};
  SF_INFO info;
  const Sndfile opened = open_sndfile("audio", bytes, info);
  if (info.frames == SF_COUNT_MAX || info.frames < 0 || info.samplerate <= 0 ||
      std::ranges::count(kExactEncodings, info.format & SF_FORMAT_SUBMASK) == 0) {
    return false;
  }
  const int64_t first = interval.first_frame(info.samplerate, info.frames);
  const int64_t count = interval.frame_count(info.samplerate, info.frames);
  // libsndfile takes a truncated file for a shorter one, so a part must not reach past the end.
  if (count == 0 || count > info.frames / 2 || count > info.frames - first ||
      sf_seek(opened.get(), first, SEEK_SET) != first) {
    return false;
  }
  clip.begin_stream(info.samplerate, info.channels, holds_integers(info),
                    std::min(count, file.size));
  read_into("audio", opened.get(), info, count, clip);
  return clip.frames() == count;
}

void check_frame_count(std::string_view format, const Clip& clip, int64_t declared) {
  if (clip.frames() < declared) {
    refuse_truncated(format, concat("it declares ", declared, " frames and holds ", clip.frames()));
  }
}

}  // namespace stoker::kernels::audio
