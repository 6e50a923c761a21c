#pragma once

#include <cstddef>
#include <cstdint>

namespace stoker::kernels {

/// How far past its result `repeat_blocks` may write.
inline constexpr int64_t kRepeatSlack = 64;

/// Writes each of `count` adjacent blocks of `in` to `out`, `times` times in a row. All the numbers
/// are positive. `out` is aligned to 8 bytes and has `kRepeatSlack` more to spare.
void repeat_blocks(std::byte* out, const std::byte* in, int64_t count, int64_t block_bytes,
                   int64_t times);

}  // namespace stoker::kernels
