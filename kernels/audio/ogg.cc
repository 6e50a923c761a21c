#include <stoker/kernels/audio/formats.h>
#include <stoker/kernels/audio/sndfile_decoder.h>

#include <ogg/ogg.h>

#include <algorithm>
#include <vector>

// libsndfile passes over damaged pages and stops after the first stream, so it is given the checked
// pages of one stream at a time.

namespace stoker::kernels::audio {
namespace {

constexpr size_t kPageHeaderBytes = 27;
constexpr size_t kChecksumOffset = 22;

struct OggPage {
  Bytes bytes;
  Bytes body;
  bool is_first;
  bool is_last;
  int serial;
  int64_t number;
};

OggPage read_page(Bytes file, size_t at) {
  const Bytes rest = file.subspan(at);
  const size_t header_size = kPageHeaderBytes + (rest.size() < kPageHeaderBytes ? 0 : rest[26]);
  size_t size = header_size;
  for (size_t segment = kPageHeaderBytes; segment < std::min(header_size, rest.size()); ++segment) {
    size += rest[segment];
  }
  if (size > rest.size()) {
    refuse_truncated("Ogg", concat("it ends inside the page at byte ", at));
  }
  // libogg can only write a checksum, so it gets a copy of the header.
  uint8_t header[kPageHeaderBytes + 255];
  std::ranges::copy(rest.first(header_size), header);
  const Bytes body = rest.subspan(header_size, size - header_size);
  ogg_page page{header, static_cast<long>(header_size), const_cast<uint8_t*>(body.data()),
                std::ssize(body)};
  ogg_page_checksum_set(&page);
  if (std::memcmp(header + kChecksumOffset, rest.data() + kChecksumOffset, 4) != 0) {
    refuse_damaged("Ogg", concat("the page at byte ", at, " fails its checksum"));
  }
  return {rest.first(size),         body,
          ogg_page_bos(&page) != 0, ogg_page_eos(&page) != 0,
          ogg_page_serialno(&page), ogg_page_pageno(&page)};
}

bool starts_audio(const OggPage& page) {
  return page.is_first && (matches(page.body, "\x01vorbis") || matches(page.body, "OpusHead"));
}

}  // namespace

void decode_ogg(Bytes file, Clip& clip) {
  std::vector<uint8_t> stream;
  OggPage previous{};
  bool has_audio = false;
  size_t at = 0;
  // Whatever is not a page may follow the last stream.
  while (matches(file, "OggS", at)) {
    const OggPage page = read_page(file, at);
    if (stream.empty() ? starts_audio(page) : page.serial == previous.serial) {
      if (!stream.empty() && page.number != previous.number + 1) {
        refuse_damaged("Ogg", concat("page ", page.number, " follows page ", previous.number));
      }
      stream.insert(stream.end(), page.bytes.begin(), page.bytes.end());
      previous = page;
      if (page.is_last) {
        decode_with_sndfile("Ogg", {}, stream, clip);
        stream.clear();
        has_audio = true;
      }
    }
    at += page.bytes.size();
  }
  const std::string_view rest(reinterpret_cast<const char*>(file.data()) + at, file.size() - at);
  if (stream.empty() ? rest.find("OggS") != std::string_view::npos : rest.size() >= 4) {
    refuse_damaged("Ogg", concat("there is no page at byte ", at));
  }
  if (!stream.empty()) {
    throw DataError(
        "the Ogg file is truncated: no page marks the end of its stream; fetch it again, or if it "
        "was recorded so, mend it with `ffmpeg -i FILE -c copy out.ogg`");
  }
  if (!has_audio) {
    throw DataError(
        "the Ogg file holds neither Vorbis nor Opus; convert it with `ffmpeg -i FILE out.flac`");
  }
}

}  // namespace stoker::kernels::audio
