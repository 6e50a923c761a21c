#include <stoker/operators/storage/remote/disk_cache.h>

#include <stoker/core/hash.h>
#include <stoker/core/text.h>
#include <stoker/operators/storage/remote/cache_space.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <system_error>

namespace stoker::operators {
namespace {

// Another layout takes another name.
constexpr std::string_view kCacheLayout = "/stoker-remote-1";
constexpr int64_t kChecksumBytes = sizeof(uint64_t);
constexpr int64_t kSlotBytes = CacheEntry::kBlockBytes + kChecksumBytes;

std::string cache_address(const RemoteTarget& target) {
  return target.s3
             ? concat("s3 ", target.s3->aws.endpoint, ' ', target.s3->bucket, '/', target.s3->key)
             : target.url;
}

std::string sixteen_hex_digits(uint64_t value) {
  std::string digits(16, '0');
  for (char& digit : digits) {
    digit = "0123456789abcdef"[value >> 60];
    value <<= 4;
  }
  return digits;
}

}  // namespace

CacheEntry::CacheEntry(const RemoteTarget& target)
    : folder_(concat(target.settings.cache_folder, kCacheLayout)),
      budget_(target.settings.cache_bytes) {
  const std::string address = cache_address(target);
  const XXH128_hash_t hash = XXH3_128bits(address.data(), address.size());
  const std::string name = sixteen_hex_digits(hash.high64);
  key_ = hash.low64;
  path_ = concat(folder_, '/', name.substr(0, 2), '/', name.substr(2));
}

bool CacheEntry::exists() const { return access(path_.c_str(), F_OK) == 0; }

uint64_t CacheEntry::checksum(const FileVersion& version, int64_t block,
                              std::string_view bytes) const {
  const uint64_t file = derive_key(derive_key(key_, version.size), version.stamp);
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), derive_key(file, block));
}

std::optional<std::string> CacheEntry::read(const FileVersion& version, int64_t offset,
                                            int64_t size) const {
  const CacheFile file(path_, O_RDONLY);
  if (!file.is_open()) {
    return std::nullopt;
  }
  std::string bytes;
  char slot[kSlotBytes];
  for (int64_t block = offset / kBlockBytes; std::ssize(bytes) < size; ++block) {
    const int64_t start = block * kBlockBytes;
    const int64_t count = std::min(kBlockBytes, version.size - start);
    if (count <= 0 || !file.read(block * kSlotBytes, slot, kChecksumBytes + count)) {
      return std::nullopt;
    }
    const std::string_view content(slot + kChecksumBytes, count);
    uint64_t stored = 0;
    std::memcpy(&stored, slot, kChecksumBytes);
    if (stored != checksum(version, block, content)) {
      return std::nullopt;
    }
    bytes.reserve(size);
    bytes += content.substr(std::clamp<int64_t>(offset - start, 0, count), size - bytes.size());
  }
  file.touch();
  return bytes;
}

void CacheEntry::write(const FileVersion& version, int64_t offset, std::string_view bytes) const {
  const int64_t blocks = (std::ssize(bytes) + kBlockBytes - 1) / kBlockBytes;
  const int64_t total = std::ssize(bytes) + blocks * kChecksumBytes;
  const auto write_blocks = [&] {
    mkdir(path_.substr(0, path_.rfind('/')).c_str(), S_IRWXU);
    const CacheFile file(path_, O_WRONLY | O_CREAT);
    char slot[kSlotBytes];
    for (int64_t i = 0; i < blocks; ++i) {
      const int64_t block = offset / kBlockBytes + i;
      const std::string_view content = bytes.substr(i * kBlockBytes, kBlockBytes);
      const uint64_t sum = checksum(version, block, content);
      std::memcpy(slot, &sum, kChecksumBytes);
      std::ranges::copy(content, slot + kChecksumBytes);
      file.write(block * kSlotBytes, slot, kChecksumBytes + std::ssize(content));
    }
  };
  try {
    with_cache_space(folder_, budget_, total, [&] {
      // Under the cache's lock, or another writer's torn entry could pass for an older one.
      const bool is_new = !exists();
      try {
        write_blocks();
      } catch (const std::system_error&) {
        if (is_new) {  // An older entry keeps its whole blocks, and the torn one is a miss.
          unlink(path_.c_str());
        }
        throw;
      }
    });
  } catch (const std::system_error& error) {
    warn_once(concat("cannot write to the cache \"", folder_, "\": ", error.code().message(),
                     ". Check STOKER_REMOTE_CACHE_DIRECTORY"));
  }
}

}  // namespace stoker::operators
