#pragma once

#include <stoker/kernels/jpeg/known_file.h>
#include <stoker/kernels/jpeg/store/lmdb_snapshot.h>

namespace stoker::kernels::jpeg {

/// Of the directory and its records, which docs/jpeg-index.md describes. It must rise with any
/// change to what an entry means, or to which files count as sound.
inline constexpr int kStoreVersion = 1;

lmdb::Key record_key(const FileKey& key);

lmdb::Value encode_record(const lmdb::Key& key, Index index);

/// Throws `DataError` unless `value` is what `encode_record` made for this key.
KnownFile decode_record(const lmdb::Key& key, Bytes value);

}  // namespace stoker::kernels::jpeg
