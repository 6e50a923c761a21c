#include <stoker/kernels/jpeg/store/record.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>

namespace stoker::kernels::jpeg {
namespace {

static_assert(kCellWidth == 64 && sizeof(IndexEntry) == 10, "raise kStoreVersion");

using Checksum = std::array<uint8_t, 8>;

Checksum checksum(const lmdb::Key& key, Bytes entries) {
  const uint64_t seed = XXH3_64bits_withSeed(key.data(), key.size(), kStoreVersion);
  return std::bit_cast<Checksum>(XXH3_64bits_withSeed(entries.data(), entries.size(), seed));
}

}  // namespace

lmdb::Key record_key(const FileKey& key) { return std::bit_cast<lmdb::Key>(key); }

lmdb::Value encode_record(const lmdb::Key& key, Index index) {
  const Bytes entries(reinterpret_cast<const uint8_t*>(index.data()), index.size_bytes());
  lmdb::Value value(sizeof(Checksum) + entries.size());
  std::ranges::copy(entries, std::ranges::copy(checksum(key, entries), value.begin()).out);
  return value;
}

KnownFile decode_record(const lmdb::Key& key, Bytes value) {
  lmdb::expect(value.size() % sizeof(IndexEntry) == sizeof(Checksum), "a record has a wrong size");
  const Bytes entries = value.subspan(sizeof(Checksum));
  lmdb::expect(lmdb::load<Checksum>(value) == checksum(key, entries),
               "a record fails its checksum");
  auto index = std::make_shared<std::vector<IndexEntry>>(entries.size() / sizeof(IndexEntry));
  std::ranges::copy(entries, reinterpret_cast<uint8_t*>(index->data()));
  return index;
}

}  // namespace stoker::kernels::jpeg
