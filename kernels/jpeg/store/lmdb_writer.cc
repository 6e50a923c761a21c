#include <stoker/kernels/jpeg/store/lmdb_writer.h>

#ifdef STOKER_HAS_LMDB

#include <lmdb.h>

#include <memory>

namespace stoker::kernels::jpeg::lmdb {
namespace {

void check(int code) {
  if (code != MDB_SUCCESS) {
    throw Error(mdb_strerror(code));
  }
}

MDB_val view_of(Bytes bytes) { return {bytes.size(), const_cast<uint8_t*>(bytes.data())}; }

// Only address space. Each record may copy and split every page on its path.
size_t map_size_for(const std::filesystem::path& path, std::span<const Value> values) {
  constexpr size_t kMiB = 1 << 20;
  size_t size = Snapshot(path).file_size() + 64 * kMiB;
  for (const Value& value : values) {
    size += value.size() + 16 * sysconf(_SC_PAGESIZE);
  }
  return size - size % kMiB;
}

}  // namespace

void require_library() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  mdb_version(&major, &minor, &patch);
  // From 0.9.90 on, pages have another layout.
  require(major == 0 && minor == 9 && patch < 90, "a JPEG index directory needs LMDB 0.9, but ",
          major, ".", minor, ".", patch, " is installed");
}

void put(const std::filesystem::path& path, std::span<const Key> keys,
         std::span<const Value> values) {
  MDB_env* environment = nullptr;
  check(mdb_env_create(&environment));
  const std::unique_ptr<MDB_env, void (*)(MDB_env*)> closer(environment, mdb_env_close);
  check(mdb_env_set_mapsize(environment, map_size_for(path, values)));
  // Pages reach the disk before the header that names them, so a power cut loses at most this call.
  constexpr unsigned kFlags = MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOMETASYNC | MDB_NORDAHEAD;
  check(mdb_env_open(environment, path.c_str(), kFlags, 0666));

  MDB_txn* transaction = nullptr;
  check(mdb_txn_begin(environment, nullptr, 0, &transaction));
  std::unique_ptr<MDB_txn, void (*)(MDB_txn*)> aborter(transaction, mdb_txn_abort);
  MDB_dbi records = 0;
  check(mdb_dbi_open(transaction, nullptr, 0, &records));
  for (size_t i = 0; i < keys.size(); ++i) {
    MDB_val key = view_of(keys[i]);
    MDB_val value = view_of(values[i]);
    check(mdb_put(transaction, records, &key, &value, 0));
  }
  check(mdb_txn_commit(aborter.release()));
}

}  // namespace stoker::kernels::jpeg::lmdb

#else

namespace stoker::kernels::jpeg::lmdb {

void require_library() {
  throw ArgumentError(
      "a JPEG index directory needs LMDB, and Stoker was built without it; install liblmdb-dev "
      "(lmdb-devel, lmdb) and build with -DSTOKER_LMDB=ON");
}

void put(const std::filesystem::path& /*path*/, std::span<const Key> /*keys*/,
         std::span<const Value> /*values*/) {
  require_library();
}

}  // namespace stoker::kernels::jpeg::lmdb

#endif
