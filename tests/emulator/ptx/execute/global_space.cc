#include "emulator/ptx/execute/global_space.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace stoker::emulator::ptx {
namespace {

template <uint32_t Size>
bool has_zero_byte(const uint8_t* bytes) {
  if constexpr (Size == 1) {
    return *bytes == 0;
  } else if constexpr (Size > 8) {
    return has_zero_byte<8>(bytes) || has_zero_byte<Size - 8>(bytes + 8);
  } else {
    constexpr uint64_t kOnes = 0x0101010101010101 >> (64 - 8 * Size);
    uint64_t word = 0;
    std::memcpy(&word, bytes, Size);
    return ((word - kOnes) & ~word & kOnes << 7) != 0;
  }
}

[[noreturn]] void fail_access(int lane, const Access& access, uint64_t address,
                              std::string_view problem) {
  fail_lane(lane, describe(access), " of global memory at ", Hex{address}, problem);
}

}  // namespace

std::string describe(const Access& access) {
  constexpr std::string_view kVerbs[] = {"read", "wrote", "atomically updated"};
  return concat("It ", kVerbs[static_cast<size_t>(access.kind)], " ", access.size,
                access.size == 1 ? " byte" : " bytes");
}

void GlobalSpace::locate(const Access& access, const PerLane<uint64_t>& addresses, LaneMask lanes,
                         PerLane<std::byte*>& places) {
  switch (access.size) {
    case 1:
      return locate_sized<1>(access, addresses, lanes, places);
    case 2:
      return locate_sized<2>(access, addresses, lanes, places);
    case 4:
      return locate_sized<4>(access, addresses, lanes, places);
    case 8:
      return locate_sized<8>(access, addresses, lanes, places);
    default:
      return locate_sized<16>(access, addresses, lanes, places);
  }
}

template <uint32_t Size>
void GlobalSpace::locate_sized(const Access& access, const PerLane<uint64_t>& addresses,
                               LaneMask lanes, PerLane<std::byte*>& places) {
  const bool is_write = access.kind == Access::Kind::Write;
  while (lanes != 0) {
    // Each round takes neighboring lanes for as long as they stay in one line of one allocation.
    const int leader = first_lane(lanes);
    const uint64_t address = addresses[leader];
    const Window& window = find_window(access, address, leader);
    const uint64_t line_address = address - address % kLineBytes;
    const uint64_t begin = std::max(line_address, window.extent.address);
    const uint64_t last =
        std::min(line_address + kLineBytes, window.extent.address + window.extent.size) - Size;
    std::byte* bytes = window.bytes + (begin - window.extent.address);
    uint8_t* written = window.written ? window.written + (begin - window.extent.address) : nullptr;
    Line& line = window.lines[address % kPageBytes / kLineBytes];
    if (is_write && line.block != block_) {
      line.stored_earlier |= std::exchange(line.stored, 0);
      line.block = block_;
    }

    uint64_t bits = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes);
      const uint64_t offset = addresses[lane] - begin;
      if (offset > last - begin) {
        break;
      }
      places[lane] = bytes + offset;
      bits |= ((uint64_t{1} << Size) - 1) << addresses[lane] % kLineBytes;
      if (!is_write) {
        if (written && has_zero_byte<Size>(written + offset)) {
          fail_access(lane, access, addresses[lane], ", which was never written.");
        }
      } else if ((line.stored_earlier & bits) != 0) {
        fail_access(lane, access, addresses[lane],
                    ", which another block of this launch wrote too. That is a race.");
      } else if (written) {
        std::memset(written + offset, 1, Size);
      }
    }
    if (is_write) {
      line.stored |= bits;
    } else {
      (access.kind == Access::Kind::Read ? line.read : line.updated) |= bits;
    }
  }
}

inline const GlobalSpace::Window& GlobalSpace::find_window(const Access& access, uint64_t address,
                                                           int lane) {
  Window& window = recent_windows_[address / kPageBytes % recent_windows_.size()];
  if (!window.extent.holds(address, access.size)) [[unlikely]] {
    window = open_window(access, address, lane);
  }
  return window;
}

GlobalSpace::Window GlobalSpace::open_window(const Access& access, uint64_t address, int lane) {
  auto& [region, pages] = find_allocation(access, address, lane);
  const uint64_t page = address - address % kPageBytes;
  const uint64_t begin = std::max(page, region.address);
  const uint64_t end = std::min(page + kPageBytes, region.address + region.size);
  const uint64_t offset = begin - region.address;
  return {{begin, end - begin},
          region.bytes + offset,
          region.written ? region.written + offset : nullptr,
          pages[page].data()};
}

GlobalSpace::Allocation& GlobalSpace::find_allocation(const Access& access, uint64_t address,
                                                      int lane) {
  auto found = allocations_.upper_bound(address);
  if (found == allocations_.end() || address < found->second.region.address) {
    try {
      const Region region = memory_.find(address);
      found = allocations_.try_emplace(region.address + region.size, Allocation{region}).first;
    } catch (const Fault& fault) {
      fail_access(lane, access, address, concat(", out of bounds. ", fault.what()));
    }
  }
  const Region& region = found->second.region;
  if (!Extent{region.address, region.size}.holds(address, access.size)) {
    fail_access(lane, access, address,
                concat(", out of bounds: past the end of the ", region.size, " bytes allocated at ",
                       Hex{region.address}, "."));
  }
  return found->second;
}

void GlobalSpace::report_accesses() {
  for (const auto& [end, allocation] : allocations_) {
    report_accesses(allocation, false);
    report_accesses(allocation, true);
  }
}

void GlobalSpace::report_accesses(const Allocation& allocation, bool is_write) {
  Extent run;
  const auto begin_run = [&](uint64_t address) {
    if (run.size != 0) {
      memory_.touch(run.address, run.size, is_write);
    }
    run = {address, 0};
  };
  for (const auto& [page, lines] : allocation.pages) {
    for (size_t index = 0; index < lines.size(); ++index) {
      const Line& line = lines[index];
      uint64_t bits = is_write ? line.stored_earlier | line.stored | line.updated : line.read;
      while (bits != 0) {
        const int first = std::countr_zero(bits);
        const uint64_t address = page + index * kLineBytes + first;
        if (address != run.address + run.size) {
          begin_run(address);
        }
        run.size += std::countr_one(bits >> first);
        // The carry runs through the lowest run of ones, and clears it.
        bits &= bits + (uint64_t{1} << first);
      }
    }
  }
  begin_run(0);
}

}  // namespace stoker::emulator::ptx
