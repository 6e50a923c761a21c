#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// What an access does, such as "It read 4 bytes".
std::string describe(const Access& access);

/// Checks and records one launch's accesses to global memory.
class GlobalSpace {
 public:
  explicit GlobalSpace(GlobalMemory& memory) : memory_(memory) {}

  void begin_block() { ++block_; }

  /// Finds the bytes behind aligned addresses. Throws a `LaneFault` if they are outside every
  /// allocation, are read but were never written, or are written but another block wrote them.
  void locate(const Access& access, const PerLane<uint64_t>& addresses, LaneMask lanes,
              PerLane<std::byte*>& places);

  /// Tells the runtime which bytes were used, in ranges that are as long as they can be.
  void report_accesses();

 private:
  static constexpr uint64_t kLineBytes = 64;
  static constexpr uint64_t kPageBytes = 256 * kLineBytes;

  /// One bit for each byte of an aligned line. No access straddles two.
  struct Line {
    uint64_t read = 0;
    /// By stores of blocks before `block`, by its own stores, and by atomics.
    uint64_t stored_earlier = 0;
    uint64_t stored = 0;
    uint64_t updated = 0;
    uint64_t block = 0;
  };
  using Page = std::array<Line, kPageBytes / kLineBytes>;

  /// The part of an allocation that lies in one aligned page of addresses.
  struct Window {
    Extent extent;
    std::byte* bytes = nullptr;
    uint8_t* written = nullptr;
    Line* lines = nullptr;
  };

  struct Allocation {
    Region region;
    /// By their addresses. Only those that were used.
    std::map<uint64_t, Page> pages;
  };

  template <uint32_t Size>
  void locate_sized(const Access& access, const PerLane<uint64_t>& addresses, LaneMask lanes,
                    PerLane<std::byte*>& places);
  const Window& find_window(const Access& access, uint64_t address, int lane);
  Window open_window(const Access& access, uint64_t address, int lane);
  Allocation& find_allocation(const Access& access, uint64_t address, int lane);
  void report_accesses(const Allocation& allocation, bool is_write);

  GlobalMemory& memory_;
  uint64_t block_ = 0;
  /// By their ends.
  std::map<uint64_t, Allocation> allocations_;
  /// By a hash of the page's address.
  std::array<Window, 64> recent_windows_{};
};

}  // namespace stoker::emulator::ptx
