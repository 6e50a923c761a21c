#include <stoker/core/rounding.h>
#include <stoker/scratchpad/poison.h>
#include <stoker/scratchpad/scratchpad.h>

#include <algorithm>
#include <bit>

namespace stoker {
namespace {

// Pages cost nothing until they are touched. One generous size lets every outsized sample, on any
// thread, reuse the same chunk of the pool.
constexpr size_t kOverflowChunk = size_t{32} << 20;
constexpr size_t kLargestRequest = size_t{1} << 60;
constexpr size_t kGuardBytes = kAddressSanitizer ? kAlignment : 0;

}  // namespace

std::byte* Scratchpad::allocate_bytes(size_t bytes, size_t alignment) {
  require(std::has_single_bit(alignment), "the alignment ", alignment, " is not a power of two");
  if (bytes > kLargestRequest) {
    throw OutOfMemoryError("cannot allocate ", bytes, " bytes; check the sizes asked for");
  }
  // Offsets stay multiples of kAlignment, so only a stricter alignment needs slack.
  const size_t size = round_up(bytes, kAlignment) + std::max(alignment, kAlignment) - kAlignment;
  const size_t room = size + kGuardBytes;
  if (is_pass_through_) {
    chunks_.push_back({pool_.acquire(size - round_up(bytes, kAlignment) + bytes), room});
    position_.chunks = chunks_.size();
    position_.offset = 0;
  } else if (position_.chunks == 0 ||
             position_.offset + room > chunks_[position_.chunks - 1].size) {
    move_to_chunk_with_room(room);
  }
  std::byte* start = chunks_[position_.chunks - 1].memory.get() + position_.offset;
  const auto address = reinterpret_cast<uintptr_t>(start);
  start += round_up(address, alignment) - address;
  position_.offset += room;
  position_.used += size;
  high_water_mark_ = std::max(high_water_mark_, position_.used);
  if (is_guarded()) {
    unpoison(start, bytes);
  }
  return start;
}

std::byte* Scratchpad::allocate_array(int64_t count, size_t element_size) {
  size_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(static_cast<size_t>(count), element_size, &bytes)) {
    throw OutOfMemoryError("cannot allocate ", count, " elements; check the sizes asked for");
  }
  return allocate_bytes(bytes);
}

size_t Scratchpad::capacity() const {
  size_t total = 0;
  for (const Chunk& chunk : chunks_) {
    total += chunk.size;
  }
  return total;
}

bool Scratchpad::is_guarded() const {
  return kAddressSanitizer && !is_pass_through_ && !pool_.device().is_gpu();
}

void Scratchpad::move_to_chunk_with_room(size_t bytes) {
  const size_t next = position_.chunks;
  if (next == chunks_.size() || chunks_[next].size < bytes) {
    const bool is_retained = next == 0 && bytes <= kRetainedBytes;
    const size_t size = is_retained ? kRetainedBytes : std::max(bytes, kOverflowChunk);
    chunks_.resize(next);
    chunks_.push_back({pool_.acquire(size), size});
    if (is_guarded()) {
      poison(chunks_.back().memory.get(), size);
    }
  }
  position_.chunks = next + 1;
  position_.offset = 0;
}

void Scratchpad::rewind(const Position& mark) noexcept {
  if (is_guarded()) {
    for (size_t i = std::max<size_t>(mark.chunks, 1); i <= position_.chunks; ++i) {
      const size_t first = i == mark.chunks ? mark.offset : 0;
      const size_t last = i == position_.chunks ? position_.offset : chunks_[i - 1].size;
      poison(chunks_[i - 1].memory.get() + first, last - first);
    }
  }
  position_ = mark;
  if (is_pass_through_) {
    chunks_.resize(mark.chunks);
  } else if (mark.chunks == 0 && !chunks_.empty()) {
    chunks_.resize(chunks_.front().size <= kRetainedBytes ? 1 : 0);
  }
}

}  // namespace stoker
