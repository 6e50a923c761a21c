#include <stoker/kernels/jpeg/known_file.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace stoker::kernels::jpeg {

FileKey FileKey::of(Bytes file) {
  const XXH128_hash_t hash = XXH3_128bits(file.data(), file.size());
  return {.low = hash.low64, .high = hash.high64};
}

}  // namespace stoker::kernels::jpeg
