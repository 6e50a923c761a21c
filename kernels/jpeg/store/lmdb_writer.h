#pragma once

#include <stoker/kernels/jpeg/store/lmdb_snapshot.h>

namespace stoker::kernels::jpeg::lmdb {

/// Throws `ArgumentError`, naming the package, unless Stoker was built with a suitable LMDB.
void require_library();

/// Puts a value for each key in one transaction, and makes the file if there is none. The caller
/// keeps other writers out, and has checked the file with `Snapshot::check_for_writing`.
///
/// The environment lasts only for this call, so its map never has to grow, and nothing of LMDB's is
/// left for a `fork` or a killed process to spoil.
void put(const std::filesystem::path& path, std::span<const Key> keys,
         std::span<const Value> values);

}  // namespace stoker::kernels::jpeg::lmdb
