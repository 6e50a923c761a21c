#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace stoker {

/// Buffers and scratchpad allocations start on a cache line, which also suits every vector width.
inline constexpr size_t kAlignment = 64;

/// Shared ownership of uninitialized memory. The last owner returns it to where it came from.
using Buffer = std::shared_ptr<std::byte>;

/// Whether two buffers are parts of one allocation.
inline bool have_one_owner(const Buffer& a, const Buffer& b) {
  return !a.owner_before(b) && !b.owner_before(a);
}

/// Whether `buffer` starts `offset` bytes after `base`, in the same allocation.
inline bool lies_at(const Buffer& buffer, const Buffer& base, int64_t offset) {
  return have_one_owner(buffer, base) && buffer.get() == base.get() + offset;
}

/// Memory straight from the system. Throws `OutOfMemoryError`.
Buffer allocate_buffer(size_t bytes);

/// How often this process has asked the system or CUDA for tensor memory.
int64_t system_allocation_count();
void count_system_allocation();

}  // namespace stoker
