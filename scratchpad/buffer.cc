#include <stoker/core/error.h>
#include <stoker/scratchpad/buffer.h>
#include <stoker/scratchpad/poison.h>

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace stoker {
namespace {

// From this size on memory is mapped directly, so that freeing it really gives it back.
constexpr size_t kMappedBytes = size_t{1} << 20;
// Huge pages round a buffer's footprint up to 2 MiB, which only large buffers can afford.
constexpr size_t kHugePageBytes = size_t{8} << 20;

std::atomic<int64_t> allocations{0};

/// An overcommitting kernel would grant more than this, and kill the process once it is touched.
size_t machine_bytes() {
  static const size_t bytes = [] {
    struct sysinfo info{};
    return sysinfo(&info) == 0 ? (info.totalram + info.totalswap) * info.mem_unit : SIZE_MAX / 2;
  }();
  return bytes;
}

Buffer map_memory(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    return nullptr;
  }
  if (bytes >= kHugePageBytes) {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
  return {static_cast<std::byte*>(memory), [bytes](std::byte* start) { munmap(start, bytes); }};
}

Buffer heap_memory(size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, kAlignment, std::max<size_t>(bytes, 1)) != 0) {
    return nullptr;
  }
  return {static_cast<std::byte*>(memory), [](std::byte* start) { std::free(start); }};
}

}  // namespace

Buffer allocate_buffer(size_t bytes) {
  Buffer buffer;
  if (bytes <= machine_bytes()) {
    buffer = bytes >= kMappedBytes && !kAddressSanitizer ? map_memory(bytes) : heap_memory(bytes);
  }
  if (!buffer) {
    throw OutOfMemoryError("cannot allocate ", bytes,
                           " bytes; check the sizes asked for, or lower batch_size or "
                           "prefetch_queue_depth");
  }
  count_system_allocation();
  return buffer;
}

void count_system_allocation() { allocations.fetch_add(1, std::memory_order_relaxed); }

int64_t system_allocation_count() { return allocations.load(std::memory_order_relaxed); }

}  // namespace stoker
