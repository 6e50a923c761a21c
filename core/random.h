#pragma once

#include <array>
#include <cstdint>

namespace stoker {

/// Philox4x32-10 (Salmon et al., 2011): 128 random bits that depend only on the arguments.
std::array<uint32_t, 4> philox(std::array<uint32_t, 4> counter, uint64_t key);

/// The random numbers of one operator for one sample. The distributions are defined here because
/// the standard library's differ between implementations.
class Rng {
 public:
  /// Streams with different (`key`, `position`) are independent.
  Rng(uint64_t key, uint64_t position) : key_(key), position_(position) {}

  uint32_t next_u32() {
    if (used_ == block_.size()) {
      refill();
    }
    return block_[used_++];
  }

  uint64_t next_u64() {
    const uint64_t high = next_u32();
    return (high << 32) | next_u32();
  }

  /// Uniform in [0, 1), with 53 random bits.
  double uniform() { return static_cast<double>(next_u64() >> 11) * 0x1p-53; }

  /// Uniform between `low` and `high`. Rounding can give `high` itself.
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// Uniform over the integers in [0, `count`), without bias. `count` must be positive.
  uint64_t below(uint64_t count);

  /// Normal, with mean 0 and deviation 1.
  double normal();

 private:
  void refill();

  uint64_t key_;
  uint64_t position_;
  uint64_t blocks_drawn_ = 0;
  std::array<uint32_t, 4> block_{};
  uint32_t used_ = 4;
  double spare_normal_ = 0;
  bool has_spare_normal_ = false;
};

}  // namespace stoker
