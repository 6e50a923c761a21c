#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/kernels/jpeg/store/index_store.h>
#include <stoker/operators/jpeg_index.h>

namespace stoker::jpeg_index {

using kernels::jpeg::IndexCache;

void set_memory_budget(size_t bytes) { IndexCache::of_process().set_budget(bytes); }

void set_directory(const std::string& path) { IndexCache::of_process().set_directory(path); }

Status status() {
  const IndexCache& cache = IndexCache::of_process();
  Status status = {.memory_budget = cache.budget(),
                   .memory_bytes = cache.used(),
                   .memory_files = static_cast<int64_t>(cache.file_count())};
  if (const auto store = cache.store()) {
    const auto [files, bytes] = store->size();
    status.directory = store->path();
    status.directory_bytes = bytes;
    status.directory_files = files;
  }
  return status;
}

void flush() {
  if (const auto store = IndexCache::of_process().store()) {
    store->flush();
  }
}

}  // namespace stoker::jpeg_index
