#include "emulator/runtime/memory.h"

#include "emulator/runtime/errors.h"
#include "emulator/runtime/pages.h"

namespace stoker::emulator {
namespace {

constexpr uint64_t kArenaBytes = uint64_t{512} << 30;
constexpr uint64_t kGapBytes = 256 << 10;
constexpr uint64_t kMaxUncountedBytes = uint64_t{16} << 30;

ByteRange pages_of(ByteRange range) { return {range.begin, round_up_to_page(range.end)}; }

}  // namespace

Region Allocation::region(ByteRange part) const {
  if (kind == MemoryKind::Pinned) {
    return {part.begin, part.size(), to_pointer(part.begin), nullptr};
  }
  const uint64_t offset = part.begin - range.begin;
  return {part.begin, part.size(), to_pointer(byte_pages.begin + offset),
          to_pointer<uint8_t>(flag_pages.begin + offset)};
}

ByteRange Memory::reserve_arena() { return reserve_pages(kArenaBytes); }

const Allocation& Memory::allocate(MemoryKind kind, int device, uint64_t size) {
  require(size <= (kind == MemoryKind::Device ? available(device) : kMaxUncountedBytes),
          cudaErrorMemoryAllocation);
  const uint64_t address = next_address_ + kGapBytes;
  next_address_ = round_up_to_page(address + size);
  if (next_address_ + kGapBytes > arena_.end) {
    throw Fault("This process has allocated too much in all, as no address is used twice.");
  }

  Allocation allocation{.kind = kind, .device = device, .range = {address, address + size}};
  if (kind == MemoryKind::Pinned) {
    map_poison(pages_of(allocation.range));
  } else {
    allocation.byte_pages = reserve_pages(size);
    map_poison(allocation.byte_pages);
    allocation.flag_pages = reserve_pages(size);
    map_zeros(allocation.flag_pages);
    if (kind == MemoryKind::Device) {
      used_[device] += size;
    }
  }
  return allocations_[address] = allocation;
}

void Memory::free(uint64_t address) {
  Allocation& allocation = allocations_.at(address);
  if (allocation.is_freed) {
    throw Fault("Second free of " + describe(address));
  }
  allocation.is_freed = true;
  if (allocation.kind == MemoryKind::Pinned) {
    discard_pages(pages_of(allocation.range));
  } else {
    release_pages(allocation.byte_pages);
    release_pages(allocation.flag_pages);
    used_[allocation.device] -= allocation.range.size();
  }
}

const Allocation* Memory::nearest(uint64_t address) const {
  if (!owns(address)) {
    return nullptr;
  }
  const auto after = allocations_.upper_bound(address + kGapBytes / 2);
  return after == allocations_.begin() ? nullptr : &std::prev(after)->second;
}

const Allocation* Memory::find(uint64_t address) const {
  const Allocation* allocation = nearest(address);
  const bool holds = allocation && !allocation->is_freed && allocation->range.contains(address);
  return holds ? allocation : nullptr;
}

const Allocation& Memory::at(ByteRange range) const {
  const Allocation* allocation = find(range.begin);
  if (!allocation || range.size() > allocation->range.end - range.begin) {
    const std::string amount = range.size() > 1 ? std::to_string(range.size()) + " bytes at " : "";
    throw Fault("out-of-bounds access to " + amount + describe(range.begin));
  }
  return *allocation;
}

std::string Memory::describe(uint64_t address) const {
  const Allocation* allocation = nearest(address);
  if (!allocation) {
    return hex(address) + ", which is neither device nor pinned memory";
  }
  const auto offset = static_cast<int64_t>(address - allocation->range.begin);
  const std::string place = allocation->kind == MemoryKind::Pinned
                                ? "pinned memory"
                                : "memory on device " + std::to_string(allocation->device);
  return hex(address) + ", at offset " + std::to_string(offset) + " of " +
         std::to_string(allocation->range.size()) + " bytes of " +
         (allocation->is_freed ? "freed " : "") + place;
}

}  // namespace stoker::emulator
