#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace stoker::emulator {

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

template <typename T = std::byte>
T* to_pointer(uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The addresses from `begin` up to `end`, which is left out.
struct ByteRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool empty() const { return begin >= end; }
  bool contains(uint64_t address) const { return begin <= address && address < end; }
  bool overlaps(ByteRange other) const { return !intersection(other).empty(); }
  ByteRange intersection(ByteRange other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

/// A set of addresses.
class ByteSet {
 public:
  void add(ByteRange range);

  /// The lowest range that is in both sets.
  std::optional<ByteRange> first_overlap(ByteSet& other);

 private:
  void sort_and_merge();

  std::vector<ByteRange> ranges_;
  /// How many of the first ranges are in order and apart.
  size_t sorted_ = 0;
};

}  // namespace stoker::emulator
