#include <stoker/operators/readers/shards/scan_cache.h>

#include <stoker/core/error.h>
#include <stoker/core/hash.h>
#include <stoker/operators/readers/archive/little_endian.h>
#include <stoker/operators/storage/location.h>

#define XXH_INLINE_ALL
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cstdlib>
#include <fstream>

// An entry is the signature, then 64-bit numbers and counted strings in the order of `encode_scan`,
// then an XXH3 of all that, seeded with the shard's identity.

namespace stoker::operators {
namespace {

namespace fs = std::filesystem;

// Raise the version when the layout changes, or when a scan would find something else.
constexpr std::string_view kScanSignature = "stoker scan 1\n";
constexpr std::string_view kScanSuffix = ".scan";
constexpr std::string_view kScanDraftSuffix = ".scan-draft";
// A smaller local file is scanned as fast as its entry is read.
constexpr int64_t kSmallestKept = int64_t{1} << 20;
constexpr std::chrono::days kUnusedLife{90};
// An older draft is that of a process that was killed.
constexpr std::chrono::minutes kScanDraftLife{10};

fs::path scan_folder() {
  if (const char* const chosen = std::getenv("STOKER_SCAN_CACHE_DIRECTORY")) {
    return chosen;
  }
  const char* const caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches == '/') {
    return fs::path(caches) / "stoker" / "scans";
  }
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/stoker/scans" : fs::path();
}

void remove_unused_scans(const fs::path& folder) {
  std::error_code failure;
  const auto now = fs::file_time_type::clock::now();
  for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator();
       entry.increment(failure)) {
    const fs::path suffix = entry->path().extension();
    if ((suffix == kScanSuffix && entry->last_write_time(failure) < now - kUnusedLife) ||
        (suffix == kScanDraftSuffix && entry->last_write_time(failure) < now - kScanDraftLife)) {
      fs::remove(entry->path(), failure);
    }
  }
}

void put_number(std::string& bytes, int64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

void put_text(std::string& bytes, std::string_view text) {
  put_number(bytes, std::ssize(text));
  bytes += text;
}

/// Past the end it gives zeros and empty texts.
struct ScanFields {
  std::string_view rest;

  int64_t number() {
    const std::string_view field = take(sizeof(int64_t));
    return field.size() == sizeof(int64_t) ? little_endian_at<int64_t>(field, 0) : 0;
  }
  std::string_view text() { return take(number()); }
  /// Of items that take at least eight bytes each.
  size_t count() { return std::min<size_t>(number(), rest.size() / sizeof(int64_t)); }

  std::string_view take(size_t size) {
    const std::string_view field = rest.substr(0, size);
    rest.remove_prefix(field.size());
    return field;
  }
};

}  // namespace

std::string encode_scan(const ShardContents& contents, uint64_t identity) {
  std::string bytes(kScanSignature);
  put_number(bytes, std::ssize(contents.entries));
  for (const ByteSpan& entry : contents.entries) {
    put_number(bytes, entry.offset);
    put_number(bytes, entry.size);
  }
  put_text(bytes, contents.names);
  put_text(bytes, contents.doubt);
  put_number(bytes, std::ssize(contents.faults));
  for (const std::string& fault : contents.faults) {
    put_text(bytes, fault);
  }
  put_number(bytes, static_cast<int64_t>(contents.wrapper));
  put_number(bytes, std::ssize(contents.points));
  for (const ResumePoint& point : contents.points) {
    put_number(bytes, point.position);
    put_number(bytes, point.file_offset);
    put_number(bytes, point.spare_bits);
    put_text(bytes, point.window);
  }
  put_number(bytes,
             static_cast<int64_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), identity)));
  return bytes;
}

std::optional<ShardContents> decode_scan(std::string_view bytes, uint64_t identity) {
  const size_t size = bytes.size() - sizeof(uint64_t);
  if (bytes.size() < kScanSignature.size() + sizeof(uint64_t) ||
      !bytes.starts_with(kScanSignature) ||
      little_endian_at<uint64_t>(bytes, size) !=
          XXH3_64bits_withSeed(bytes.data(), size, identity)) {
    return std::nullopt;
  }
  ScanFields fields{bytes.substr(kScanSignature.size(), size - kScanSignature.size())};
  ShardContents contents;
  contents.entries.resize(fields.count());
  for (ByteSpan& entry : contents.entries) {
    entry = {fields.number(), fields.number()};
  }
  contents.names = fields.text();
  contents.doubt = fields.text();
  contents.faults.resize(fields.count());
  for (std::string& fault : contents.faults) {
    fault = fields.text();
  }
  contents.wrapper = static_cast<Inflater::Wrapper>(fields.number());
  contents.points.resize(fields.count());
  for (ResumePoint& point : contents.points) {
    point = {fields.number(), fields.number(), fields.number(), std::string(fields.text())};
  }
  return contents;
}

ScanCache::ScanCache(const DataFile& file, std::string_view format, std::string_view head) {
  const fs::path folder = scan_folder();
  if (folder.empty() || file.version().stamp == 0 ||
      (file.size() < kSmallestKept && !is_remote(file.location()))) {
    return;
  }
  const uint64_t name = derive_key(hash_bytes(file.name()), format);
  path_ = folder / concat(name, kScanSuffix);
  identity_ =
      derive_key(derive_key(derive_key(name, file.size()), file.version().stamp), hash_bytes(head));
}

std::optional<ShardContents> ScanCache::load() const {
  if (path_.empty()) {
    return std::nullopt;
  }
  try {
    std::optional<ShardContents> contents = decode_scan(read_whole_file(path_), identity_);
    std::error_code ignored;
    fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored);
    return contents;
  } catch (const DataError&) {
    return std::nullopt;
  }
}

void ScanCache::store(const ShardContents& contents) const {
  // A fault may be the storage's, and pass.
  if (path_.empty() || !contents.faults.empty()) {
    return;
  }
  static std::atomic<int64_t> stores = 0;
  const int64_t number = stores++;
  std::error_code failure;
  fs::create_directories(path_.parent_path(), failure);
  if (number == 0) {
    remove_unused_scans(path_.parent_path());
  }
  // Other processes must see all of it or none. If two collide, the checksum tells.
  const fs::path unfinished = concat(path_.native(), '.', getpid(), '.', number, kScanDraftSuffix);
  const std::string bytes = encode_scan(contents, identity_);
  std::ofstream file(unfinished, std::ios::binary);
  file << bytes;
  file.close();
  if (file) {
    fs::rename(unfinished, path_, failure);
  }
  fs::remove(unfinished, failure);
}

}  // namespace stoker::operators
