#include <stoker/core/hash.h>
#include <stoker/core/permutation.h>

#include <algorithm>
#include <bit>

namespace stoker {
namespace {

// A Feistel network over very few bits reaches some orders far more often than others, so small
// sizes use a larger domain.
constexpr int kLeastHalfBits = 3;
constexpr uint64_t kRounds = 8;

}  // namespace

Permutation::Permutation(int64_t size, uint64_t key)
    : size_(size),
      key_(scramble(key)),
      half_bits_(std::max(kLeastHalfBits, static_cast<int>(std::bit_width(size_ - 1) + 1) / 2)) {}

int64_t Permutation::operator[](int64_t position) const {
  // Following a value's cycle until it is back in range restricts the bijection to [0, size).
  auto value = static_cast<uint64_t>(position);
  do {
    value = encrypt(value);
  } while (value >= size_);
  return static_cast<int64_t>(value);
}

uint64_t Permutation::encrypt(uint64_t value) const {
  const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
  uint64_t left = value >> half_bits_;
  uint64_t right = value & mask;
  for (uint64_t round = 0; round < kRounds; ++round) {
    // Addition, since with exclusive or the network could make only even permutations.
    const uint64_t mixed = (left + scramble(key_ ^ ((right * kRounds) + round))) & mask;
    left = right;
    right = mixed;
  }
  return (left << half_bits_) | right;
}

}  // namespace stoker
