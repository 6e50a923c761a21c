#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// A warp's registers, as instructions see them. Each register is a row with one word per lane.
// Values of up to 32 bits have 32-bit words, and a predicate's words are all ones or zero.

namespace stoker::emulator::ptx {

inline constexpr int kLanes = 32;

using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

template <class T>
using PerLane = std::array<T, kLanes>;

constexpr LaneMask lane_bit(int lane) { return LaneMask{1} << lane; }

/// Loops that use this instead of `lane_bit` vectorize on any host.
inline constexpr PerLane<LaneMask> kLaneBits = [] {
  PerLane<LaneMask> bits{};
  for (int lane = 0; lane < kLanes; ++lane) {
    bits[lane] = lane_bit(lane);
  }
  return bits;
}();

/// There must be one.
constexpr int first_lane(LaneMask lanes) { return __builtin_ctz(lanes); }

template <class Visitor>
[[gnu::always_inline]] inline void for_each_lane(LaneMask lanes, Visitor visitor) {
  for (; lanes != 0; lanes &= lanes - 1) {
    visitor(first_lane(lanes));
  }
}

/// The same, but the compiler may vectorize it: no call may depend on another.
template <class Visitor>
[[gnu::always_inline]] inline void for_independent_lanes(LaneMask lanes, Visitor visitor) {
  if (lanes != kAllLanes) {
    return for_each_lane(lanes, visitor);
  }
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 8
#endif
  for (int lane = 0; lane < kLanes; ++lane) {
    visitor(lane);
  }
}

/// The word that holds a `T`.
template <class T>
using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
T from_word(Word<T> word) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

/// Extends a narrow integer according to its sign.
template <class T>
Word<T> to_word(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Word<T>>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? ~0U : 0U;
  } else {
    return static_cast<Word<T>>(value);
  }
}

/// Where a row is.
struct Operand {
  uint32_t is_constant : 1 = 0;
  uint32_t offset : 31 = 0;
};

class AddressSpaces;

/// The votes of a block's threads in `bar.red`.
struct BarrierVotes {
  uint32_t arriving = 0;
  /// At the barrier that the block passed last.
  uint32_t counted = 0;
};

struct Warp {
  /// The warp's own rows, and the kernel's constants, which are never written.
  std::array<std::byte*, 2> banks{};
  /// The local memory of each lane in turn.
  std::byte* local = nullptr;
  uint32_t first_thread = 0;
  AddressSpaces* memory = nullptr;
  BarrierVotes* votes = nullptr;

  template <class T = uint32_t>
  Word<T>* row(Operand operand) const {
    return reinterpret_cast<Word<T>*>(banks[operand.is_constant] + operand.offset);
  }

  /// The lanes in which a predicate is true.
  LaneMask where(Operand predicate) const {
    const uint32_t* words = row(predicate);
    LaneMask lanes = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes |= words[lane] & kLaneBits[lane];
    }
    return lanes;
  }
};

}  // namespace stoker::emulator::ptx
