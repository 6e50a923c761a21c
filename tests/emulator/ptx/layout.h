#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "emulator/ptx/types.h"

namespace stoker::emulator::ptx {

/// A range of addresses.
struct Extent {
  uint64_t address = 0;
  uint64_t size = 0;

  bool holds(uint64_t first, uint64_t count) const {
    return first - address < size && count <= size - (first - address);
  }
};

inline uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

/// Places the variables of one space, with gaps between them so that an overrun is noticed.
class Layout {
 public:
  /// Returns the address of a new variable.
  uint64_t add(uint64_t size, uint64_t alignment) {
    constexpr uint64_t kGap = 128;
    variables_.push_back({round_up(end() + kGap, std::max(alignment, kGap)), size});
    return variables_.back().address;
  }

  uint64_t end() const {
    return variables_.empty() ? 0 : variables_.back().address + variables_.back().size;
  }

  /// The last variable that starts at or before `address`, or else an empty extent.
  Extent nearest(uint64_t address) const {
    const auto after = std::ranges::upper_bound(variables_, address, {}, &Extent::address);
    return after == variables_.begin() ? Extent{} : after[-1];
  }

 private:
  std::vector<Extent> variables_;
};

/// What turns an address in `space` into a generic one. No real address is as high as a window.
constexpr uint64_t window_of(Space space) {
  return space < Space::Shared ? 0 : (0xFF00 + static_cast<uint64_t>(space)) << 48;
}

/// The space that a generic address points into.
constexpr Space space_of(uint64_t address) {
  for (const Space space : {Space::Shared, Space::Local, Space::Parameter}) {
    if (address >> 48 == window_of(space) >> 48) {
      return space;
    }
  }
  return Space::Global;
}

}  // namespace stoker::emulator::ptx
