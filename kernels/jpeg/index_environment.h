#pragma once

#include <stoker/kernels/jpeg/index_cache.h>

namespace stoker::kernels::jpeg {

/// Applies STOKER_JPEG_INDEX_MEMORY_BUDGET and STOKER_JPEG_INDEX_DIRECTORY. A bad value is ignored
/// with a warning, since the caller may be in the middle of a sample.
void configure_from_environment(IndexCache& cache);

}  // namespace stoker::kernels::jpeg
