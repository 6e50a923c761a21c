#include "emulator/runtime/fatbin.h"

#include <cuda_runtime_api.h>
#include <zstd.h>

#include <cstring>

#include "emulator/ptx/module.h"

static_assert(CUDART_VERSION / 1000 == 13,
              "The layout of a fatbin is undocumented, and is known only for CUDA 13.");

namespace stoker::emulator {
namespace {

struct Wrapper {
  static constexpr uint32_t kMagic = 0x466243B1;

  uint32_t magic;
  uint32_t version;
  const char* fatbin;
};

struct Header {
  static constexpr uint32_t kMagic = 0xBA55ED50;

  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t entries_size;
};

struct Entry {
  static constexpr uint16_t kPtx = 1;

  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t padded_size;
  /// Zero if it is not compressed.
  uint32_t compressed_size;
  std::array<std::byte, 36> unused;
  uint64_t raw_size;
};

template <typename T>
T load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string unpack(const Entry& entry, const char* payload) {
  if (entry.compressed_size == 0) {
    return {payload, entry.padded_size};
  }
  std::string text(entry.raw_size, '\0');
  const size_t size = ZSTD_decompress(text.data(), text.size(), payload, entry.compressed_size);
  if (ZSTD_isError(size)) {
    throw Fault(std::string("Cannot decompress PTX as zstd: ") + ZSTD_getErrorName(size));
  }
  return text;
}

}  // namespace

std::string extract_ptx(const void* wrapper) {
  const auto [magic, version, fatbin] = load<Wrapper>(wrapper);
  if (magic != Wrapper::kMagic || load<Header>(fatbin).magic != Header::kMagic) {
    throw Fault("A fatbin has an unknown layout.");
  }
  const auto header = load<Header>(fatbin);
  const char* position = fatbin + header.header_size;
  const char* const end = position + header.entries_size;
  while (position < end) {
    const auto entry = load<Entry>(position);
    position += entry.header_size;
    if (entry.kind == Entry::kPtx) {
      std::string text = unpack(entry, position);
      text.resize(std::strlen(text.c_str()));
      return text;
    }
    position += entry.padded_size;
  }
  throw Fault("A kernel comes without PTX. Compile it with code=compute_75 as well.");
}

}  // namespace stoker::emulator
